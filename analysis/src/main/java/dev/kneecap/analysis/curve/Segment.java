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

    /** Whether the step lost on neither axis and won on one. A point with a caveat can seem to, by shedding work. */
    public boolean isFree() {
        return to.dominates(from) && to.point().caveats().isEmpty();
    }

    /**
     * Seconds of latency paid for each token a second: zero if the step is free, infinite if it bought none, and NaN if
     * it only seems free.
     */
    public double price() {
        if (to.dominates(from)) {
            return isFree() ? 0 : Double.NaN;
        }
        return Position.significant(to.throughput()) > Position.significant(from.throughput())
                ? latencyCostMs() / 1000 / throughputGain()
                : Double.POSITIVE_INFINITY;
    }
}
