package dev.kneecap.analysis.plan;

import java.util.List;

/**
 * Replicas of a candidate that keep the promises.
 *
 * @param latenciesMs at the demand, in the order of {@link Demand#latencies}
 * @param outside why a calibration's data does not support the demand or its headroom; empty if it does, or if there is none
 */
public record Offer(Candidate candidate, int replicas, List<Double> latenciesMs, List<String> outside) {
    public long gpus() {
        return (long) replicas * candidate.tp();
    }

    public double latencyMs() {
        return latenciesMs.getFirst();
    }
}
