package dev.kneecap.analysis.curve;

/** What one notch of the knob bought and cost. */
public record Segment(Position from, Position to) {
    public double throughputGain() {
        return to.throughput() - from.throughput();
    }

    public double latencyCostMs() {
        // Two infinite latencies have no difference.
        return to.latencyMs() == from.latencyMs() ? 0 : to.latencyMs() - from.latencyMs();
    }

    /** Whether the step lost on neither axis and won on one. */
    public boolean isFree() {
        return to.dominates(from);
    }

    /** Seconds of latency paid for each token a second: zero if the step is free, infinite if it bought none. */
    public double price() {
        if (isFree()) {
            return 0;
        }
        return Position.significant(to.throughput()) > Position.significant(from.throughput())
                ? latencyCostMs() / 1000 / throughputGain()
                : Double.POSITIVE_INFINITY;
    }
}
