package dev.kneecap.sim.plan;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.search.Budget;
import dev.kneecap.analysis.search.Knob;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.search.auto.AutoResult;
import dev.kneecap.analysis.search.auto.AutoSearch;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A first look at a candidate, from one replica alone.
 *
 * @param capacity the requests a second that it holds; 0 if none
 * @param inFlight the requests that it then has
 * @param estimates the fewest replicas that would do, and some larger numbers
 * @param rejection why it holds no load
 */
public record Screening(
        Candidate candidate,
        double capacity,
        double inFlight,
        List<Offer> estimates,
        @Nullable String rejection) {
    public static final String NO_LOAD = "an SLO is missed at every load";

    private static final int MIN_REQUESTS = 2000;
    private static final int MAX_REPLICAS = 1_000_000;
    private static final double MORE_REPLICAS = 1.5;
    private static final int ESTIMATES = 3;

    public static Screening of(Question question, Candidate candidate) {
        Trial trial;
        try {
            trial = new Trial(question, candidate, question.seed());
        } catch (BadInputException e) {
            return rejected(candidate, String.valueOf(e.getMessage()).replaceFirst(": its weights.*", ""));
        }
        Demand demand = question.demand();
        AutoSearch usual = AutoSearch.of(new Knob(Arrivals.POISSON, Load.NO_CAP), demand.slos());
        var search = new AutoSearch(
                usual.knob(),
                usual.latency(),
                usual.slos(),
                false,
                usual.precision(),
                usual.maxPoints(),
                0,
                usual.maxLoad(),
                MIN_REQUESTS,
                usual.maxRequests());
        var prober = new Prober(
                plan -> trial.target(1).measure(plan.withSeed(question.seed())), PointTemplate.of(), Budget.UNLIMITED);
        Findings findings = ((AutoResult) search.run(prober).orElseThrow()).findings();
        Capacity capacity = findings == null ? null : findings.capacity().value();
        if (prober.measurements().stream()
                .anyMatch(point -> !point.errorCounts().isEmpty())) {
            return rejected(candidate, "some requests exceed max_model_len or the KV pool");
        }
        if (capacity == null || demand.peakRate() / capacity.highestLoad() > MAX_REPLICAS) {
            return rejected(candidate, NO_LOAD);
        }
        double rate = capacity.highestLoad();
        double inFlight = rate
                * capacity.point()
                        .latenciesMs()
                        .getOrDefault(new Latency(Latency.Metric.E2E, Latency.Statistic.MEAN), 0.0)
                / 1e3;
        List<Offer> estimates = IntStream.iterate((int) Math.ceil(demand.peakRate() / rate), replicas ->
                        (int) Math.ceil(MORE_REPLICAS * replicas))
                .limit(ESTIMATES)
                .mapToObj(replicas -> trial.offer(
                        replicas,
                        trial.measure(
                                1, demand.requestsPerSecond() / replicas, Trial.requests(MIN_REQUESTS, inFlight))))
                .toList();
        return new Screening(candidate, rate, inFlight, estimates, null);
    }

    private static Screening rejected(Candidate candidate, String why) {
        return new Screening(candidate, 0, 0, List.of(), why);
    }
}
