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
 * @param perGpuHour by GPU, in any one currency; with none, an offer costs its number of GPUs
 */
public record Prices(Map<String, Double> perGpuHour) {
    /** To be on the frontier, an offer has to be faster than every cheaper one by more than a simulation's noise. */
    private static final double WORTH_PAYING_FOR = 0.95;

    public boolean areKnown() {
        return !perGpuHour.isEmpty();
    }

    public double perHour(Offer offer) {
        return (double) offer.gpus()
                * (areKnown()
                        ? Objects.requireNonNull(
                                perGpuHour.get(offer.candidate().gpu()))
                        : 1);
    }

    public double perMillionTokens(Offer offer, Demand demand) {
        return 1e6 * perHour(offer) / (3600 * demand.outputTokensPerSecond());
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
