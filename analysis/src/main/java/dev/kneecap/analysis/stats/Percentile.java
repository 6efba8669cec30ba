package dev.kneecap.analysis.stats;

import dev.kneecap.analysis.Keyed;

/** The percentiles that a summary holds. */
public enum Percentile implements Keyed {
    P001(0.001),
    P01(0.01),
    P05(0.05),
    P10(0.1),
    P25(0.25),
    P50(0.5),
    P75(0.75),
    P90(0.9),
    P95(0.95),
    P99(0.99),
    P999(0.999);

    private final double quantile;

    Percentile(double quantile) {
        this.quantile = quantile;
    }

    public double quantile() {
        return quantile;
    }

    /** Whether the sample's extreme lies beyond the quantile with 95% confidence; p99 takes 299 observations. */
    public static boolean isSupported(double quantile, long observations) {
        return Math.pow(Math.max(quantile, 1 - quantile), (double) observations) <= 0.05;
    }
}
