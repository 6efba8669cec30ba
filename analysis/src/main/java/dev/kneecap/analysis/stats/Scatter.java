package dev.kneecap.analysis.stats;

import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/** The noise of a series that comes with no errors, judged by how far its points lie from their neighbours' chord. */
public final class Scatter {
    private static final double ASSUMED = 0.03;
    /** The chord also misses a bend, so the estimate has a ceiling; and a short series may be smooth by luck. */
    private static final double MOST = 0.1;

    private static final double LEAST = 0.01;
    /** The median of such misses, in standard deviations of the noise. */
    private static final double MEDIAN_MISS = 0.6745 * 1.22;

    private Scatter() {}

    /** As a share of the values, which are positive and in order of their distinct loads. */
    public static double of(double[] loads, double[] values) {
        double[] misses = IntStream.range(1, loads.length - 1)
                .mapToDouble(i -> {
                    double share = Math.log(loads[i] / loads[i - 1]) / Math.log(loads[i + 1] / loads[i - 1]);
                    return Math.abs(
                            Math.log(values[i] / values[i - 1]) - share * Math.log(values[i + 1] / values[i - 1]));
                })
                .filter(Double::isFinite)
                .toArray();
        return misses.length < 3 ? ASSUMED : Math.clamp(StatUtils.percentile(misses, 50) / MEDIAN_MISS, LEAST, MOST);
    }
}
