package dev.kneecap.analysis.kernel;

import dev.kneecap.analysis.BadInputException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.util.MathArrays;

/**
 * One measured row.
 *
 * @param implementation {@link #OURS}, or the baseline that did the same work
 * @param codePath the code that the timed JVM says it ran, such as {@code vector-256}
 * @param msByFork the mean time of a call in each iteration of each JVM
 * @param partnerMsByFork the same for the build that it took turns with; empty if it ran alone
 * @param iterationErrorMs half the width of JMH's 99.9% interval; NaN with too few iterations
 * @param bytes what a call must read from memory
 */
public record KernelTiming(
        KernelCase work,
        String implementation,
        String codePath,
        List<List<Double>> msByFork,
        List<List<Double>> partnerMsByFork,
        double iterationErrorMs,
        double bytes,
        double flops,
        double allocatedBytes) {
    public static final String OURS = "kneecap";

    public KernelTiming {
        BadInputException.require(
                partnerMsByFork.isEmpty() || sizes(partnerMsByFork).equals(sizes(msByFork)),
                "it has not as many times as its partner");
    }

    private static List<Integer> sizes(List<List<Double>> forks) {
        return forks.stream().map(List::size).toList();
    }

    public double timeMs() {
        return mean(msByFork.stream().flatMap(List::stream));
    }

    public double partnerTimeMs() {
        return mean(partnerMsByFork.stream().flatMap(List::stream));
    }

    private static double mean(Stream<Double> ms) {
        return ms.collect(Collectors.averagingDouble(each -> each));
    }

    public boolean tookTurnsWith(KernelTiming other) {
        return partnerMsByFork.equals(other.msByFork) && other.partnerMsByFork.equals(msByFork);
    }

    /** How well the log of a time is known, with the degrees of freedom of that variance. */
    public record Noise(double variance, long degrees) {
        private static final double CONFIDENCE = 0.99;

        /** Half the width of Student's 99% interval. */
        static double margin(double variance, double degrees) {
            return Math.sqrt(variance) * new TDistribution(degrees).inverseCumulativeProbability((1 + CONFIDENCE) / 2);
        }
    }

    public Noise noise() {
        return noise(logSamples(msByFork));
    }

    /** Of its time over its partner's, which leaves out whatever slowed both. */
    public Noise noiseBesidePartner() {
        return noise(MathArrays.ebeSubtract(logSamples(msByFork), logSamples(partnerMsByFork)));
    }

    private Noise noise(double[] logs) {
        return new Noise(StatUtils.variance(logs) / msByFork.size(), logs.length - 1L);
    }

    /**
     * Iterations of one JVM share its compiled code and its minute on the machine, so forks are the samples. A lone
     * fork is taken as no better known than one of its iterations.
     */
    private static double[] logSamples(List<List<Double>> forks) {
        Stream<Double> samples =
                forks.size() == 1 ? forks.getFirst().stream() : forks.stream().map(fork -> mean(fork.stream()));
        return samples.mapToDouble(Math::log).toArray();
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
