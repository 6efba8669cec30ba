package dev.kneecap.cli;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.search.Halt;
import dev.kneecap.analysis.search.auto.AutoResult;
import dev.kneecap.engine.run.Run;
import dev.kneecap.engine.run.RunListener;
import dev.kneecap.engine.run.RunResult;
import dev.kneecap.engine.run.WorstCase;
import dev.kneecap.engine.spec.HttpBackend;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.reports.words.Words;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Carries out a run for a person at a terminal, or for a script: progress, Ctrl-C, the summary and the exit status. */
final class RunConsole implements RunListener {
    private static final int BAR_STEPS = 100;
    private static final int BAR_WIDTH = 100;
    private static final int BAR_REFRESH_MS = 200;

    private final PrintWriter out;
    private final PrintWriter err;
    private final JobOptions job;
    private final DoubleConsumer progressObserver;
    private final List<String> warnings = new ArrayList<>();
    private volatile boolean interrupted;
    private @Nullable ProgressBar bar;
    private boolean logsPoints;

    RunConsole(CommandLine command, JobOptions job, DoubleConsumer progressObserver) {
        out = command.getOut();
        err = command.getErr();
        this.job = job;
        this.progressObserver = progressObserver;
    }

    int execute(RunSpec spec) {
        if (job.dryRun) {
            WorstCase worst = WorstCase.of(spec);
            out.println(job.json ? worst.toJson().toPrettyString() : worst.describe());
            out.flush();
            return 0;
        }
        if (spec.backend() instanceof HttpBackend http && http.keyWithheld() != null) {
            err.println("kneecap: " + http.keyWithheld());
        }
        if (spec.isLive() && !job.quiet) {
            err.println(WorstCase.of(spec).describe());
        }
        try (var _ = new CtrlC(() -> interrupted = true)) {
            return report(measure(spec));
        }
    }

    @SuppressWarnings("SystemConsoleNull") // It is null again in JDK 25, when there is no terminal.
    private RunResult measure(RunSpec spec) {
        boolean showsProgress = !job.quiet && !job.noProgress;
        boolean terminal = System.console() != null && System.console().isTerminal();
        logsPoints = showsProgress && !terminal && spec.isLive();
        try (ProgressBar shown = showsProgress && terminal ? newBar() : null) {
            bar = shown;
            return Run.execute(spec, this);
        }
    }

    private static ProgressBar newBar() {
        return new ProgressBarBuilder()
                .setTaskName("Measuring")
                .setInitialMax(BAR_STEPS)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(BAR_REFRESH_MS)
                .continuousUpdate()
                .hideEta()
                .clearDisplayOnFinish()
                .setConsumer(new ConsoleProgressBarConsumer(System.err, BAR_WIDTH))
                .build();
    }

    private int report(RunResult result) {
        if (job.json) {
            out.println(result.report().toJson(true).toPrettyString());
        } else if (!job.quiet && !result.report().measurements().isEmpty()) {
            out.print(result.summary());
        }
        out.flush();
        warnings.forEach(warning -> err.println("kneecap: warning: " + Words.printable(warning)));
        List<Path> files = result.files();
        if (!job.quiet && !files.isEmpty()) {
            err.println("Wrote "
                    + (files.size() > 4
                            ? files.size() + " files, " + files.getFirst() + " to " + files.getLast()
                            : files.stream().map(Path::toString).collect(Collectors.joining(", "))));
        }
        Halt halt = result.report().halt();
        // The auto search plans to use all of its time.
        boolean asPlanned = halt != null
                && halt.cause() == Halt.Cause.OUT_OF_TIME
                && result.report().conclusion() instanceof AutoResult auto
                && auto.stop() == AutoResult.Stop.HALTED
                && auto.findings() != null;
        if (halt != null && !asPlanned) {
            err.println("kneecap: " + Words.printable(halt.message()));
        }
        err.flush();
        return halt == null
                ? 0
                : switch (halt.cause()) {
                    case FAILED -> Kneecap.FAILED;
                    case INTERRUPTED -> Kneecap.INTERRUPTED;
                    default -> 0;
                };
    }

    private static String name(PointPlan plan) {
        PointPlan.Setting setting = plan.setting();
        return setting == null
                ? Words.load(plan.load().axis(), plan.load().value())
                : Words.load(new Axis(setting.name()), setting.value());
    }

    @Override
    public void pointStarted(PointPlan plan) {
        if (bar != null) {
            bar.setExtraMessage(name(plan));
        }
    }

    @Override
    public void pointEnded(Measurement point) {
        if (logsPoints) {
            err.println("Point " + (point.plan().index() + 1) + ", " + name(point.plan()) + ": "
                    + Words.throughput(point.metrics().throughput()) + "; " + point.requests(Status.SUCCESSFUL)
                    + " requests succeeded and " + point.requests(Status.ERRORED) + " failed");
        }
    }

    @Override
    public void progress(double fraction) {
        progressObserver.accept(fraction);
        if (bar != null) {
            bar.stepTo((long) (fraction * BAR_STEPS));
        }
    }

    @Override
    public void warning(String message) {
        warnings.add(message);
    }

    @Override
    public boolean isInterrupted() {
        return interrupted;
    }
}
