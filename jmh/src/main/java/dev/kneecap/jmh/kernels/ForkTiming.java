package dev.kneecap.jmh.kernels;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.BenchmarkException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.VerboseMode;

/** What JMH's forks measured for one benchmark with one set of parameters. */
record ForkTiming(String codePath, double timeMs, double errorMs, double allocatedBytesPerOp) {
    /** JMH's log, which includes the forked JVMs' own warnings, is shown only if it explains a failure. */
    static ForkTiming measure(Options options) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream logStream = new PrintStream(log, true, StandardCharsets.UTF_8);
        RunResult result;
        try {
            result = new Runner(options, OutputFormatFactory.createFormatInstance(logStream, VerboseMode.NORMAL))
                    .runSingle();
        } catch (RunnerException e) {
            throw new IllegalStateException("the timing failed: " + reason(e, log.toString(StandardCharsets.UTF_8)), e);
        }
        long vectorBits = Math.round(perCall(result, "vectorBits"));
        return new ForkTiming(
                vectorBits == 0 ? "scalar" : "vector-" + vectorBits,
                result.getPrimaryResult().getScore(),
                result.getPrimaryResult().getScoreError(),
                perCall(result, "allocatedBytes"));
    }

    private static double perCall(RunResult result, String counter) {
        return total(result, counter) / total(result, "calls");
    }

    private static double total(RunResult result, String counter) {
        return Objects.requireNonNull(result.getSecondaryResults().get(counter)).getScore();
    }

    private static String reason(RunnerException failure, String log) {
        if (failure.getCause() instanceof BenchmarkException cause && cause.getSuppressed().length > 0) {
            Throwable thrown = cause.getSuppressed()[0];
            // A fork that dies leaves its reason only in its output.
            return log.contains("<forked VM failed")
                    ? "the forked JVM stopped:\n" + log.strip()
                    : String.valueOf(thrown.getMessage());
        }
        return String.valueOf(failure.getMessage());
    }
}
