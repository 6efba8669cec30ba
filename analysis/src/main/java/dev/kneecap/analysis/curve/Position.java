package dev.kneecap.analysis.curve;

/** Where an operating point lies on the plane of achieved throughput against one latency. */
public record Position(OperatingPoint point, double throughput, double latencyMs) {
    public double load() {
        return point.load();
    }

    /** Kleinrock's power: tokens a second, per second of latency. It compares points of one curve only. */
    public double power() {
        return throughput / (latencyMs / 1000);
    }

    /** At least as good on both axes, and better on one. */
    public boolean dominates(Position other) {
        float gain = significant(throughput) - significant(other.throughput);
        int slower = Float.compare(significant(latencyMs), significant(other.latencyMs));
        return gain >= 0 && slower <= 0 && (gain > 0 || slower < 0);
    }

    /** Seven digits, for comparisons: a simulation's equal figures differ in their last bits. */
    public static float significant(double figure) {
        return (float) figure;
    }
}
