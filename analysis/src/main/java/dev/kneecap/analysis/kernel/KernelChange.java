package dev.kneecap.analysis.kernel;

import dev.kneecap.analysis.Keyed;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * How one kernel's time changed. Changes are shares of the earlier time, so 0.05 is 5% slower.
 *
 * @param least the low end of Welch's 99% interval, on the logarithms of the times
 */
public record KernelChange(KernelTiming before, KernelTiming after, double change, double least, double most) {
    private static final double CONFIDENCE = 0.99;

    public enum Verdict implements Keyed {
        FASTER,
        SLOWER,
        WITHIN_NOISE
    }

    /** A mean of log times, and how well it is known. */
    private record Estimate(double mean, double variance, long degrees) {
        /**
         * Iterations of one JVM share its compiled code and its minute on the machine, so forks are the samples. A lone
         * fork is taken as no better known than one of its iterations.
         */
        static Estimate of(KernelTiming row) {
            List<List<Double>> forks = row.msByFork();
            SummaryStatistics logs = new SummaryStatistics();
            if (forks.size() == 1) {
                forks.getFirst().forEach(ms -> logs.addValue(Math.log(ms)));
            } else {
                forks.forEach(
                        fork -> logs.addValue(Math.log(fork.stream().collect(Collectors.averagingDouble(ms -> ms)))));
            }
            return new Estimate(Math.log(row.timeMs()), logs.getVariance() / forks.size(), logs.getN() - 1);
        }
    }

    /** {@code drift} widens the interval: the log of the factor by which the machine itself changed. */
    static KernelChange of(KernelTiming before, KernelTiming after, double drift) {
        Estimate a = Estimate.of(before);
        Estimate b = Estimate.of(after);
        double log = b.mean - a.mean;
        double margin = margin(a, b) + drift;
        return new KernelChange(before, after, Math.expm1(log), Math.expm1(log - margin), Math.expm1(log + margin));
    }

    private static double margin(Estimate a, Estimate b) {
        double variance = a.variance + b.variance;
        if (a.degrees == 0 || b.degrees == 0) {
            return Double.POSITIVE_INFINITY;
        }
        if (variance == 0) {
            return 0;
        }
        double degrees =
                variance * variance / (a.variance * a.variance / a.degrees + b.variance * b.variance / b.degrees);
        return Math.sqrt(variance) * new TDistribution(degrees).inverseCumulativeProbability((1 + CONFIDENCE) / 2);
    }

    public Verdict verdict() {
        return least > 0 ? Verdict.SLOWER : most < 0 ? Verdict.FASTER : Verdict.WITHIN_NOISE;
    }
}
