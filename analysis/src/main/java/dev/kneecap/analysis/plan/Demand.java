package dev.kneecap.analysis.plan;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import java.util.List;

/**
 * The traffic to serve, in Poisson arrivals, and the promises to keep.
 *
 * @param headroom the share by which the traffic may grow before a promise breaks
 * @param latency the one that is weighed against cost
 */
public record Demand(double requestsPerSecond, double headroom, List<Slo> slos, Latency latency) {
    /** The rate at which the promises must still hold. */
    public double peakRate() {
        return requestsPerSecond * (1 + headroom);
    }
}
