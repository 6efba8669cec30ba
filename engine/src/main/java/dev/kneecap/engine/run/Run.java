package dev.kneecap.engine.run;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.search.Conclusion;
import dev.kneecap.analysis.search.Halt;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.search.Repetition;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.run.RunReport;
import dev.kneecap.reports.words.Words;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Measures a target. For example:
 *
 * {@snippet :
 * RunResult result = Run.execute(RunSpec.of(new RunOptions().backend("kind=sim,gpu=a100")), RunListener.NONE);
 * }
 */
public final class Run {
    /** A simulated run, which can be repeated at will, spends no more than this share of its time on saving. */
    private static final double MAX_SAVING_SHARE = 0.1;

    private final RunSpec spec;
    private final RunListener listener;
    private final ResultFiles files;
    private final int mostPoints;
    private final List<Measurement> measurements = new ArrayList<>();
    private final Map<String, Set<String>> doubtedLoads = new LinkedHashMap<>();
    private volatile int pointsDone;
    private @Nullable String saveFailure;
    private long nextSaveNanos = System.nanoTime();

    private Run(RunSpec spec, RunListener listener) {
        this.spec = spec;
        this.listener = listener;
        files = new ResultFiles(spec, listener);
        mostPoints = spec.worstCase().size();
    }

    /**
     * A run that fails or is interrupted after its first point still returns, with the cause in its report.
     *
     * @throws BadInputException if the options or the data cannot be used
     * @throws TargetFailedException if the server cannot be reached
     */
    public static RunResult execute(RunSpec spec, RunListener listener) {
        return new Run(spec, listener).execute();
    }

    private RunResult execute() {
        files.requireWritable();
        try (OpenTarget target = OpenTarget.of(spec, new PointWatcher())) {
            var prober = new Prober(plan -> measure(target, plan), spec.template(), spec.budget(), spec.repeats());
            Conclusion conclusion = spec.search().run(prober).orElse(null);
            Repetition.run(prober);
            Halt halt = listener.isInterrupted()
                    ? new Halt(Halt.Cause.INTERRUPTED, "the run was interrupted")
                    : prober.halt().orElse(null);
            RunReport report = report(target, conclusion, halt, true);
            save(report);
            doubtedLoads.forEach((doubt, loads) -> listener.warning(
                    "not supported by the calibration, at " + String.join(", ", loads) + ": " + doubt));
            if (report.timings() != null) {
                listener.warning(
                        "these intervals take the kernel timings as exact, though a step's time is uncertain by "
                                + Words.number(Math.ceil(100 * report.timings().error()))
                                + "% (one standard error); 'compare' allows for that");
            }
            if (saveFailure != null) {
                report = report(target, conclusion, new Halt(Halt.Cause.FAILED, saveFailure), true);
            }
            return new RunResult(target.subject(), report, files.written());
        }
    }

    private Measurement measure(OpenTarget target, PointPlan plan) {
        if (saveFailure != null || listener.isInterrupted()) {
            throw new TargetFailedException(Objects.requireNonNullElse(saveFailure, "the run was interrupted"));
        }
        PointPlan limited = spec.limited(plan);
        listener.pointStarted(limited);
        Measurement point;
        try {
            point = target.measure(limited);
        } catch (BadInputException | OutOfMemoryError e) {
            if (measurements.isEmpty()) {
                throw e;
            }
            throw new TargetFailedException(
                    e instanceof BadInputException ? String.valueOf(e.getMessage()) : "a point did not fit in memory",
                    e);
        }
        measurements.add(point);
        pointsDone = measurements.size();
        listener.pointEnded(point);
        noteDoubts(point);
        listener.progress(Math.min(1, (double) pointsDone / mostPoints));
        long start = System.nanoTime();
        if (spec.isLive() || start >= nextSaveNanos) {
            save(report(target, null, null, false));
            nextSaveNanos = start + (long) ((double) (System.nanoTime() - start) / MAX_SAVING_SHARE);
        }
        return point;
    }

    private void noteDoubts(Measurement point) {
        PointPlan.Setting setting = point.plan().setting();
        if ((setting == null ? spec.backend() : spec.variants().get(setting)) instanceof SimBackend simulated) {
            simulated
                    .doubts(point)
                    .forEach(doubt -> doubtedLoads
                            .computeIfAbsent(doubt, _ -> new LinkedHashSet<>())
                            .add(Words.load(point.axis(), point.operatingPoint().load())));
        }
    }

    private RunReport report(
            OpenTarget target, @Nullable Conclusion conclusion, @Nullable Halt halt, boolean finished) {
        return new RunReport(
                spec.config(),
                target.model(),
                spec.backend() instanceof SimBackend simulated ? simulated.timingNoise(measurements) : null,
                List.copyOf(measurements),
                spec.findings(measurements),
                conclusion,
                halt,
                finished);
    }

    /** A run that cannot be saved stops, so that it spends no more of a server's time on results that would be lost. */
    private void save(RunReport report) {
        try {
            files.save(report);
            saveFailure = null;
        } catch (UncheckedIOException e) {
            saveFailure = String.valueOf(e.getMessage());
        }
    }

    private final class PointWatcher implements Watcher {
        @Override
        public void progress(double fraction) {
            listener.progress(Math.min(1, (pointsDone + fraction) / mostPoints));
        }

        @Override
        public boolean isInterrupted() {
            return listener.isInterrupted();
        }
    }
}
