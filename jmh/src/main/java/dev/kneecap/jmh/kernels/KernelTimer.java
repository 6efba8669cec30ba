package dev.kneecap.jmh.kernels;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.kernel.JmhPair;
import dev.kneecap.jmh.kernels.cuda.DeviceFacts;
import dev.kneecap.jmh.kernels.cuda.GpuBenchmark;
import dev.kneecap.jmh.kernels.cuda.GpuCheck;
import dev.kneecap.jmh.kernels.ggml.GgmlLibrary;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.BenchmarkException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Times kernels with JMH, each in JVMs of its own. The calling JVM does not need the Vector API.
 *
 * @param quick whether to take fewer and shorter iterations
 * @param jvmArgs options for the timed JVMs, which inherit none from this one
 * @param ggml the folder of ggml's libraries, to time it on the same cases
 * @param against a jar of another build of the kernels, which takes turns with this one in each JVM
 */
public record KernelTimer(
        boolean quick,
        int forks,
        List<String> jvmArgs,
        @Nullable Path ggml,
        @Nullable Path against) {
    /** The scalar baseline is some twenty times slower, so it takes only the small cases. */
    private static final int MAX_SCALAR_TOKENS = 4096;

    /** A layer calls its small kernels a few times a step, and would wait minutes for the JIT to notice them. */
    private static final List<String> BASE_ARGS = List.of("-XX:+UseSerialGC", "-XX:CompileThresholdScaling=0.05");

    /** Two builds share an iteration, and are set up for far longer than they are timed. */
    private static final int PAIR_STRETCH = 4;

    public KernelTimer {
        BadInputException.require(forks >= 1, "forks must be at least 1, not " + forks);
        jvmArgs = List.copyOf(jvmArgs);
        if (ggml != null) {
            GgmlLibrary.check(ggml);
        }
        if (against != null) {
            var _ = KernelBuild.in(against);
        }
    }

    /**
     * Times each case and then its baselines, so that a ratio is from the same few seconds. Throws if a result is wrong.
     *
     * @param progress told what is about to be timed
     * @param saved given JMH's JSON for all the rows so far, after each; with {@code against}, as {@link JmhPair} takes it
     */
    public KernelResults time(List<KernelCase> cases, Consumer<String> progress, Consumer<byte[]> saved) {
        if (cases.stream().anyMatch(KernelCase::onGpu)) {
            BadInputException.require(ggml == null && against == null, "--ggml and --against are for --device cpu");
            GpuCheck.ready(cases);
        }
        if (against != null && KernelBuild.isOwn(against)) {
            progress.accept("Note: " + against + " has the same code as this build, so this run shows only noise.");
        }
        List<RunResult> results = new ArrayList<>();
        var rowSeconds = new DoubleSummaryStatistics();
        for (int i = 0; i < cases.size(); i++) {
            KernelCase work = cases.get(i);
            progress.accept("Timing " + work.name() + " (" + (i + 1) + " of " + cases.size()
                    + timeLeft(rowSeconds.getAverage() * (cases.size() - i)) + ")...");
            long start = System.nanoTime();
            for (Implementation implementation : implementations(work)) {
                results.add(run(options(work, implementation)));
                saved.accept(json(results));
            }
            if (!work.isCeiling()) {
                rowSeconds.accept((System.nanoTime() - start) / 1e9);
            }
        }
        return JmhFile.parse(JmhPair.own(json(results)));
    }

    private static String timeLeft(double seconds) {
        return seconds < 90 ? "" : ", about " + Math.round(seconds / 60) + " minutes left";
    }

    private List<Implementation> implementations(KernelCase work) {
        return Stream.of(Implementation.values())
                .filter(implementation -> switch (implementation) {
                    case KNEECAP -> true;
                    case SCALAR ->
                        work.kernel().equals(Kernel.ATTENTION.key())
                                && !work.onGpu()
                                && work.threads() == 1
                                && (long) work.batch() * work.context() <= MAX_SCALAR_TOKENS;
                    case GGML -> ggml != null && !work.isCeiling();
                })
                .toList();
    }

    private Options options(KernelCase work, Implementation implementation) {
        List<String> args = new ArrayList<>(BASE_ARGS);
        // A fork must use the driver that this JVM checked.
        Stream.of(CudaDevice.DRIVER, CudaDevice.OVERLAP)
                .filter(name -> System.getProperty(name) != null)
                .forEach(name -> args.add("-D" + name + "=" + System.getProperty(name)));
        // The ceilings are the machine's. An option that lowered them too would pass its own effect off as the
        // machine's drift.
        args.addAll(work.isCeiling() ? List.of() : jvmArgs);
        if (ggml != null && implementation == Implementation.GGML) {
            args.add("-D" + ReadyKernel.GGML + "=" + ggml.toAbsolutePath());
        }
        int stretch = 1;
        if (against != null && implementation == Implementation.KNEECAP && !work.isCeiling()) {
            args.add("-D" + KernelBenchmark.AGAINST + "=" + against.toAbsolutePath());
            stretch = PAIR_STRETCH;
        }
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote((work.onGpu() ? GpuBenchmark.class : KernelBenchmark.class).getName() + "."))
                .param("implementation", implementation.key())
                .addProfiler(work.onGpu() ? DeviceFacts.class : CallFacts.class)
                .forks(forks)
                .jvmArgs(args.toArray(String[]::new))
                // With no core to spare, the JIT's own threads slow a team until they are done.
                .warmupIterations(work.threads() > 1 ? 12 : 2)
                .warmupTime(TimeValue.milliseconds(100))
                .measurementIterations(quick ? 5 : 10)
                .measurementTime(TimeValue.milliseconds(stretch * (quick ? 60L : 100L)))
                .shouldFailOnError(true);
        work.parameters().forEach(options::param);
        return options.build();
    }

    /** JMH's log, which includes the forked JVMs' own warnings, is shown only if it explains a failure. */
    private static RunResult run(Options options) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream logStream = new PrintStream(log, true, StandardCharsets.UTF_8);
        try {
            return new Runner(options, OutputFormatFactory.createFormatInstance(logStream, VerboseMode.NORMAL))
                    .runSingle();
        } catch (RunnerException e) {
            throw new IllegalStateException("the timing failed: " + reason(e, log.toString(StandardCharsets.UTF_8)), e);
        }
    }

    private static String reason(RunnerException failure, String log) {
        if (failure.getCause() instanceof BenchmarkException cause && cause.getSuppressed().length > 0) {
            // A fork that dies leaves its reason only in its output.
            return log.contains("<forked VM failed")
                    ? "the forked JVM stopped:\n" + log.strip()
                    : String.valueOf(cause.getSuppressed()[0].getMessage());
        }
        return String.valueOf(failure.getMessage());
    }

    private static byte[] json(List<RunResult> results) {
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        ResultFormatFactory.getInstance(ResultFormatType.JSON, new PrintStream(json, true, StandardCharsets.UTF_8))
                .writeOut(results);
        return json.toByteArray();
    }
}
