package dev.kneecap.analysis.stats;

import java.util.EnumMap;
import java.util.Map;

/**
 * A distribution in a few figures. With no observations, the figures that are not known are NaN.
 *
 * @param weight the observations' total weight: their number, or tokens for a per-token latency
 */
public record Summary(
        long observations,
        double weight,
        double mean,
        double variance,
        double mode,
        double min,
        double max,
        Map<Percentile, Double> percentiles) {

    public static final Summary EMPTY = ofMean(Double.NaN);

    /** What a closed form gives. */
    public static Summary ofMean(double mean) {
        return new Summary(0, 0, mean, Double.NaN, Double.NaN, Double.NaN, Double.NaN, Map.of());
    }

    public boolean isEmpty() {
        return Double.isNaN(mean);
    }

    public double percentile(Percentile percentile) {
        return percentiles.getOrDefault(percentile, Double.NaN);
    }

    /** The same distribution in another unit. */
    public Summary times(double factor) {
        var scaled = new EnumMap<Percentile, Double>(Percentile.class);
        percentiles.forEach((percentile, value) -> scaled.put(percentile, value * factor));
        return new Summary(
                observations,
                weight,
                mean * factor,
                variance * factor * factor,
                mode * factor,
                min * factor,
                max * factor,
                scaled);
    }
}
