package dev.kneecap.analysis.plan;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import java.util.List;
import java.util.stream.Stream;

/**
 * The traffic to serve, in Poisson arrivals, and the promises to keep.
 *
 * @param outputTokens the mean of a reply
 * @param headroom the share by which the traffic may grow before a promise breaks
 * @param latency the one that is weighed against cost
 */
public record Demand(double requestsPerSecond, double outputTokens, double headroom, List<Slo> slos, Latency latency) {
    public Demand at(double otherRate) {
        return new Demand(otherRate, outputTokens, headroom, slos, latency);
    }

    public double outputTokensPerSecond() {
        return requestsPerSecond * outputTokens;
    }

    /** The one that is weighed against cost, and then each promised one. */
    public List<Latency> latencies() {
        return Stream.concat(Stream.of(latency), slos.stream().map(Slo::latency))
                .toList();
    }

    /** The rate at which the promises must still hold. */
    public double peakRate() {
        return requestsPerSecond * (1 + headroom);
    }
}
