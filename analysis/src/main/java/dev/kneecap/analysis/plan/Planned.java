package dev.kneecap.analysis.plan;

import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.Interval;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The answer of a search of deployments.
 *
 * @param single what one replica of the server as it was described holds; null if that was not asked, or if it holds
 *     no load
 * @param rejections why candidates hold no load at all, and how many for each reason
 * @param frontier from the cheapest to the fastest; empty if nothing keeps the promises
 * @param byHardware the cheapest for each GPU and degree of tensor parallelism
 */
public record Planned(
        Subject subject,
        Demand demand,
        Prices prices,
        @Nullable Ceiling single,
        List<Candidate> candidates,
        Map<String, Integer> rejections,
        List<Offer> frontier,
        List<Offer> byHardware,
        @Nullable Choice cheapest) {

    /** Ten times a rate and a tenth more must come to 11, and not to a hair above it. */
    private static final double ROUNDING = 1e-9;

    /**
     * What was planned for.
     *
     * @param hardwareKnown false if the candidates' GPU only stands in for a server that was measured
     * @param routing the key of the router's policy
     * @param notes what a fit that the plan made itself had to suppose
     * @param multiple null if the demand was given in requests a second
     * @param measuredLimit of one replica, by the points of a run alone; null if they do not show it
     */
    public record Subject(
            String name,
            boolean hardwareKnown,
            String routing,
            List<String> notes,
            @Nullable Multiple multiple,
            @Nullable Estimate measuredLimit) {}

    /**
     * A demand that was given as a multiple of one replica's rate.
     *
     * @param replica the model, hardware and limits of that replica
     * @param byDefault whether nobody named its GPU
     */
    public record Multiple(double times, String replica, boolean byDefault) {}

    /**
     * The deployment to use.
     *
     * @param command starts one replica; null for an engine other than vLLM, or for the very server that was measured
     * @param backend simulates it, as the value of {@code --backend}; null if no file holds the calibration
     */
    public record Choice(
            Offer offer,
            Ceiling ceiling,
            @Nullable String command,
            @Nullable String backend) {}

    /** Those of the frontier, and then the others. */
    public List<Offer> offers() {
        return Stream.concat(frontier.stream(), byHardware.stream()).distinct().toList();
    }

    /** The share by which the demand may grow at the low end of the interval; negative if that is below the demand. */
    public double headroomToBeSure(Choice choice) {
        return choice.ceiling().surely() / demand.requestsPerSecond() - 1;
    }

    /** The share by which the demand may grow, by the estimate. */
    public double headroom(Choice choice) {
        return choice.ceiling().requestsPerSecond() / demand.requestsPerSecond() - 1;
    }

    /** The replicas that it takes if each request goes to any of them at random, and so each is on its own. */
    public OptionalLong replicasAtRandom() {
        return single == null
                        || candidates.size() > 1
                        || cheapest == null
                        || cheapest.offer().replicas() == 1
                ? OptionalLong.empty()
                : OptionalLong.of((long) Math.ceil(demand.peakRate() / single.requestsPerSecond() - ROUNDING));
    }

    /** The replicas that it takes at the low end of the ceiling's interval; empty if there is none, or it reaches 0. */
    public OptionalLong replicasToBeSure(Choice choice) {
        Interval interval = choice.ceiling().interval();
        return interval == null || interval.low() == 0
                ? OptionalLong.empty()
                : OptionalLong.of(
                        (long) Math.ceil(choice.offer().replicas() * Math.max(1, demand.peakRate() / interval.low())));
    }
}
