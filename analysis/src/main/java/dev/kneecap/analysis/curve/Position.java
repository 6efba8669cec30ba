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
        return throughput >= other.throughput
                && latencyMs <= other.latencyMs
                && (throughput > other.throughput || latencyMs < other.latencyMs);
    }
}
