package dev.kneecap.cluster;

import dev.kneecap.engine.jobs.JobRunner;
import dev.kneecap.engine.jobs.Jobs;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs as Spark's tasks. A job depends on nothing but its list and its number, so Spark may run it again when an
 * executor is lost, and the result is the same.
 */
public final class SparkRunner implements JobRunner, AutoCloseable {
    /** Jobs differ in length, so each core gets several tasks. */
    private static final int TASKS_PER_CORE = 8;

    /** The first list is split before any executor has joined, when Spark counts two cores however large the cluster. */
    private static final int MIN_TASKS = 256;

    private final SparkConf conf;
    private @Nullable JavaSparkContext context;

    /** Spark starts with the first list, so that a mistake in the options costs no cluster. */
    public SparkRunner(SparkConf conf) {
        this.conf = conf.clone().setIfMissing("spark.app.name", "kneecap");
    }

    @Override
    public <R> List<R> run(Jobs<R> jobs) {
        if (context == null) {
            context = new JavaSparkContext(conf);
        }
        Broadcast<String> list = context.broadcast(JobJson.write(jobs));
        int tasks = Math.max(MIN_TASKS, TASKS_PER_CORE * context.defaultParallelism());
        return context
                .parallelize(IntStream.range(0, jobs.count()).boxed().toList(), Math.clamp(jobs.count(), 1, tasks))
                .mapPartitions(new Task(jobs.getClass(), list))
                .collect()
                .stream()
                .map(result -> JobJson.read(result, jobs.resultType()))
                .toList();
    }

    private record Task(Class<?> type, Broadcast<String> list) implements FlatMapFunction<Iterator<Integer>, String> {
        @Override
        public Iterator<String> call(Iterator<Integer> indexes) {
            Jobs<?> jobs = (Jobs<?>) JobJson.read(list.value(), type);
            var results = new ArrayList<String>();
            indexes.forEachRemaining(index -> results.add(JobJson.write(jobs.run(index))));
            return results.iterator();
        }
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
        }
    }
}
