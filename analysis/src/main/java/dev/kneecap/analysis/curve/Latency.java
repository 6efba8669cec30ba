package dev.kneecap.analysis.curve;

import dev.kneecap.analysis.Keyed;
import java.util.Locale;

/** One figure of one kind of latency, such as the 95th percentile of TTFT. */
public record Latency(Metric metric, Statistic statistic) implements Comparable<Latency> {
    public static final Latency DEFAULT = new Latency(Metric.TTFT, Statistic.TYPICAL);

    public enum Metric implements Keyed {
        /** Time to the first token. */
        TTFT,
        /** Time per token after the first chunk. */
        TPOT,
        /** Time to the end of the reply. */
        E2E,
        /** A request's longest gap between tokens. */
        STALL
    }

    public enum Statistic implements Keyed {
        /** Asked for: the median, or else the only figure there is. In data: the source does not say which it is. */
        TYPICAL(Double.NaN),
        MEAN(Double.NaN),
        P50(0.5),
        P75(0.75),
        P90(0.9),
        P95(0.95),
        P99(0.99),
        P999(0.999);

        private final double quantile;

        Statistic(double quantile) {
            this.quantile = quantile;
        }

        public boolean isPercentile() {
            return !Double.isNaN(quantile);
        }

        /** Between 0 and 1, for a percentile. */
        public double quantile() {
            return quantile;
        }

        /** Reads a key, or one of the synonyms {@code median} and {@code avg}. */
        public static Statistic parse(String text) {
            return switch (text.strip().toLowerCase(Locale.ROOT)) {
                case "median" -> P50;
                case "avg", "average" -> MEAN;
                default -> Keyed.parse(Statistic.class, text, "statistic");
            };
        }
    }

    /** Reads {@code ttft}, {@code tpot_p95}, {@code e2e_mean} and the like. */
    public static Latency parse(String text) {
        String[] parts = text.split("_", 2);
        return new Latency(
                Keyed.parse(Metric.class, parts[0], "latency"),
                parts.length == 1 ? Statistic.TYPICAL : Statistic.parse(parts[1]));
    }

    /** The text that {@link #parse} reads. */
    public String key() {
        return statistic == Statistic.TYPICAL ? metric.key() : metric.key() + "_" + statistic.key();
    }

    @Override
    public int compareTo(Latency other) {
        return metric != other.metric ? metric.compareTo(other.metric) : statistic.compareTo(other.statistic);
    }
}
