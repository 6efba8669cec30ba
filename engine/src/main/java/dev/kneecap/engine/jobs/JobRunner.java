package dev.kneecap.engine.jobs;

import java.util.List;
import java.util.stream.IntStream;

/** Runs a list of jobs somewhere. */
public interface JobRunner {
    /** On every core of this machine. */
    JobRunner LOCAL = new JobRunner() {
        @Override
        public <R> List<R> run(Jobs<R> jobs) {
            return IntStream.range(0, jobs.count())
                    .parallel()
                    .mapToObj(jobs::run)
                    .toList();
        }
    };

    /** The results, in the order of the jobs. */
    <R> List<R> run(Jobs<R> jobs);
}
