package dev.kneecap.analysis.search.auto;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.search.Conclusion;
import dev.kneecap.analysis.search.Knob;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.search.Search;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The settings of the search. With SLOs it looks for the capacity first.
 *
 * @param findsKnees whether to look for the saturation and power knees too; always so without SLOs
 * @param precision the search ends once its answer's 90% interval reaches no further than this share either side
 * @param startLoad the first load; 0 to let the search choose
 * @param minRequests the least that a sustained point measures
 * @param maxRequests the most that one point may send
 */
public record AutoSearch(
        Knob knob,
        Latency latency,
        List<Slo> slos,
        boolean findsKnees,
        double precision,
        int maxPoints,
        double startLoad,
        double maxLoad,
        int minRequests,
        int maxRequests)
        implements Search {

    public static final double KNEE_PRECISION = 0.1;
    public static final double CAPACITY_PRECISION = 0.05;
    public static final int DEFAULT_POINTS = 12;
    public static final int DEFAULT_MIN_REQUESTS = 16;
    public static final int DEFAULT_POINT_REQUESTS = 20_000;

    private static final int ALONE_REQUESTS = 2;
    /** On a fast server a few requests are over before its queue or its arrivals have shown their habits. */
    private static final double MIN_RATE_SECONDS = 5;

    private static final int MIN_TAIL_REQUESTS = 10;
    /** A point's own error, as a share of the answer's precision. */
    private static final double POINT_ERROR = 0.2;

    /** Over the square of the precision, the requests that a point gets at most: errors fall as their square root. */
    private static final double REQUESTS_AT_FULL_ERROR = 1.5;

    /** With the defaults for a server whose time is worth saving. */
    public static AutoSearch of(Knob knob, List<Slo> slos) {
        return new AutoSearch(
                knob,
                Latency.DEFAULT,
                slos,
                slos.isEmpty(),
                slos.isEmpty() ? KNEE_PRECISION : CAPACITY_PRECISION,
                DEFAULT_POINTS,
                0,
                knob.isRate() ? Double.POSITIVE_INFINITY : 10_240,
                DEFAULT_MIN_REQUESTS,
                DEFAULT_POINT_REQUESTS);
    }

    @Override
    public Optional<Conclusion> run(Prober prober) {
        return Optional.of(new AutoRun(this, prober).run());
    }

    /** The nearest load that the knob can take. */
    double allowed(double load) {
        double bounded = Math.min(load, maxLoad);
        return knob.isRate() ? new BigDecimal(bounded, new MathContext(3)).doubleValue() : knob.nearest(bounded);
    }

    double pointError() {
        return POINT_ERROR * precision;
    }

    /** The point that finds how long a request takes on an idle server. */
    static PointPlan alone(PointPlan plan) {
        return plan.with(Timing.NONE).replacing(List.of(Constraint.of(new Rule.MaxRequests(ALONE_REQUESTS))));
    }

    /** Each point gets its own luck, so that their errors average out. A size that the user set is kept. */
    PointPlan sized(PointPlan plan, double effort, double seconds) {
        double rarestMiss = slos.stream()
                .mapToDouble(slo -> 1 - slo.latency().statistic().quantile())
                .filter(Double::isFinite)
                .min()
                .orElse(0.5);
        double enough = effort * REQUESTS_AT_FULL_ERROR / Math.pow(slos.isEmpty() ? pointError() : precision, 2);
        // Near its limit a queue builds up only now and then, so a calm start must not end the point.
        double least = effort < 1
                ? 0
                : Math.max(MIN_TAIL_REQUESTS / rarestMiss, knob.isRate() && !slos.isEmpty() ? enough : 0);
        var settled = new Rule.Settled(
                pointError() / Math.sqrt(effort),
                (int) Math.min(
                        maxRequests / 2.0,
                        Math.max(
                                Math.max(minRequests, least),
                                knob.isRate() ? MIN_RATE_SECONDS * plan.load().value() : 0)),
                (int) enough,
                maxRequests,
                seconds,
                !findsKnees);
        long seed = plan.seed() + plan.index();
        if (plan.load() instanceof Load.Rate rate) {
            seed = rate.arrivals().seedOnRate(seed, (int) Math.min(seconds * rate.value(), settled.minRequests()));
        }
        return (plan.isSized() ? plan : plan.with(settled)).withSeed(seed);
    }

    @Override
    public List<PointPlan> worstCase(PointTemplate template) {
        var plans = new ArrayList<PointPlan>();
        if (knob.isRate() && startLoad == 0) {
            plans.add(alone(template.plan(0, new Load.Synchronous())));
        }
        Load heaviest = knob.isRate() ? new Load.Throughput(knob.maxConcurrency()) : knob.at(maxLoad);
        for (int point = 0; point < maxPoints; point++) {
            plans.add(sized(template.plan(plans.size(), heaviest), 1, Double.POSITIVE_INFINITY));
        }
        return plans;
    }
}
