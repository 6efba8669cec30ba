package dev.kneecap.analysis.plan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answer of a search of deployments.
 *
 * @param rejections why candidates hold no load at all, and how many for each reason
 * @param frontier from the cheapest to the fastest; empty if nothing keeps the promises
 * @param byHardware the cheapest for each GPU and degree of tensor parallelism
 */
public record Planned(
        String subject,
        Demand demand,
        Prices prices,
        int candidates,
        Map<String, Integer> rejections,
        List<Offer> frontier,
        List<Offer> byHardware,
        @Nullable Choice cheapest) {

    /**
     * The deployment to use.
     *
     * @param command starts one replica; null for an engine other than vLLM
     * @param backend simulates it, as the value of {@code --backend}
     */
    public record Choice(
            Offer offer, Ceiling ceiling, @Nullable String command, String backend) {}

    /** The share by which the demand may grow. */
    public double headroom(Choice choice) {
        return choice.ceiling().requestsPerSecond() / demand.requestsPerSecond() - 1;
    }
}
