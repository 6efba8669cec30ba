package dev.kneecap.analysis.kernel;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * One measured row.
 *
 * @param implementation {@link #OURS}, or the baseline that did the same work
 * @param codePath the code that the timed JVM says it ran, such as {@code vector-256}
 * @param msByFork the mean time of a call in each iteration of each JVM
 * @param iterationErrorMs half the width of JMH's 99.9% interval; NaN with too few iterations
 * @param bytes what a call must read from memory
 */
public record KernelTiming(
        KernelCase work,
        String implementation,
        String codePath,
        List<List<Double>> msByFork,
        double iterationErrorMs,
        double bytes,
        double flops,
        double allocatedBytes) {
    public static final String OURS = "kneecap";

    public double timeMs() {
        return msByFork.stream().flatMap(List::stream).collect(Collectors.averagingDouble(ms -> ms));
    }

    /** How well the log of a time is known, with the degrees of freedom of that variance. */
    public record Noise(double variance, long degrees) {
        private static final double CONFIDENCE = 0.99;

        /** Half the width of Student's 99% interval. */
        static double margin(double variance, double degrees) {
            return Math.sqrt(variance) * new TDistribution(degrees).inverseCumulativeProbability((1 + CONFIDENCE) / 2);
        }
    }

    /**
     * Iterations of one JVM share its compiled code and its minute on the machine, so forks are the samples. A lone
     * fork is taken as no better known than one of its iterations.
     */
    public Noise noise() {
        SummaryStatistics logs = new SummaryStatistics();
        if (msByFork.size() == 1) {
            msByFork.getFirst().forEach(ms -> logs.addValue(Math.log(ms)));
        } else {
            msByFork.forEach(
                    fork -> logs.addValue(Math.log(fork.stream().collect(Collectors.averagingDouble(ms -> ms)))));
        }
        return new Noise(logs.getVariance() / msByFork.size(), logs.getN() - 1);
    }

    /** JMH takes iterations as independent, so with several forks its error can be far too small. NaN if unknown. */
    public double errorMs() {
        if (msByFork.size() == 1) {
            return iterationErrorMs;
        }
        double betweenForks = timeMs() * Noise.margin(noise().variance(), (double) noise().degrees());
        return iterationErrorMs > betweenForks ? iterationErrorMs : betweenForks;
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
