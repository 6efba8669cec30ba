package dev.kneecap.analysis.kernel;

import java.util.List;
import java.util.stream.Collectors;

/**
 * One measured row.
 *
 * @param implementation {@link #OURS}, or the baseline that did the same work
 * @param codePath the code that the timed JVM says it ran, such as {@code vector-256}
 * @param msByFork the mean time of a call in each iteration of each JVM
 * @param errorMs half the width of JMH's 99.9% interval; NaN with too few iterations
 * @param bytes what a call must read from memory
 */
public record KernelTiming(
        KernelCase work,
        String implementation,
        String codePath,
        List<List<Double>> msByFork,
        double errorMs,
        double bytes,
        double flops,
        double allocatedBytes) {
    public static final String OURS = "kneecap";

    public double timeMs() {
        return msByFork.stream().flatMap(List::stream).collect(Collectors.averagingDouble(ms -> ms));
    }

    public double gbPerS() {
        return bytes / timeMs() / 1e6;
    }

    public double gflopPerS() {
        return flops / timeMs() / 1e6;
    }

    /** Whether this is one of Kneecap's kernels, and neither a baseline nor a ceiling. */
    public boolean isOurs() {
        return implementation.equals(OURS) && !work.isCeiling();
    }
}
