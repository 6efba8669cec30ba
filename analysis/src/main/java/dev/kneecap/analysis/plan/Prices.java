package dev.kneecap.analysis.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What offers cost.
 *
 * @param perGpuHour by GPU, in any one currency
 * @param outputTokensPerSecond at the demand
 */
public record Prices(Map<String, Double> perGpuHour, double outputTokensPerSecond) {
    /** To be on the frontier, an offer has to be faster than every cheaper one by more than a simulation's noise. */
    private static final double WORTH_PAYING_FOR = 0.95;

    public double perHour(Offer offer) {
        return (double) offer.gpus()
                * Objects.requireNonNull(perGpuHour.get(offer.candidate().gpu()));
    }

    public double perMillionTokens(Offer offer) {
        return 1e6 * perHour(offer) / (3600 * outputTokensPerSecond);
    }

    /** From the cheapest to the fastest. */
    public List<Offer> frontier(Collection<Offer> offers) {
        var frontier = new ArrayList<Offer>();
        offers.stream()
                .sorted(Comparator.comparingDouble(this::perHour).thenComparingDouble(Offer::latencyMs))
                .forEach(offer -> {
                    if (frontier.isEmpty()
                            || offer.latencyMs()
                                    < WORTH_PAYING_FOR * frontier.getLast().latencyMs()) {
                        frontier.add(offer);
                    }
                });
        return frontier;
    }
}
