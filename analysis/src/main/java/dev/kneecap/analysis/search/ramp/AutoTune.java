package dev.kneecap.analysis.search.ramp;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.search.Conclusion;
import dev.kneecap.analysis.search.Knob;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.search.Search;
import dev.kneecap.analysis.stop.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The settings of a ramp. With SLOs it looks for the highest load that keeps them; without, for the peak throughput.
 *
 * @param requestsPerUnit a point sends this many requests for each unit of load, and at least {@code minRequests}
 * @param probeStreams how many requests the saturation probe keeps in flight; 0 for no probe
 * @param incrementSeed whether each point gets the next seed, and so other requests
 */
public record AutoTune(
        Knob knob,
        double lowerBound,
        double upperBound,
        List<Slo> slos,
        int maxPoints,
        int minRequests,
        double requestsPerUnit,
        int probeStreams,
        boolean incrementSeed)
        implements Search {

    /** How far a rate point may be stretched, so that its requests are short beside it. */
    static final int MAX_STRETCH = 8;

    private static final double PROBE_SECONDS = 10;
    private static final int PROBE_REQUESTS = 1024;

    public AutoTune {
        slos = List.copyOf(slos);
        BadInputException.require(lowerBound <= upperBound, "the lower bound must not exceed the upper bound");
        BadInputException.require(
                knob.isRate() || (lowerBound == Math.rint(lowerBound) && upperBound == Math.rint(upperBound)),
                "on the concurrency axis the bounds must be whole numbers");
    }

    @Override
    public Optional<Conclusion> run(Prober prober) {
        return Optional.of(new Ramp(this, prober).run());
    }

    @Override
    public List<PointPlan> worstCase(PointTemplate template) {
        var plans = new ArrayList<PointPlan>();
        if (probes()) {
            plans.add(asProbe(template.plan(0, probeLoad())));
        }
        for (int point = 0; point < maxPoints; point++) {
            double load = Math.min(upperBound, Math.scalb(lowerBound, point));
            plans.add(asPoint(
                    template.plan(plans.size(), knob.at(load)), point, point == 0 ? 0 : Double.POSITIVE_INFINITY));
        }
        return plans;
    }

    boolean probes() {
        return probeStreams > 0 && knob.isRate() && slos.isEmpty();
    }

    Load probeLoad() {
        return new Load.Throughput(probeStreams);
    }

    PointPlan asProbe(PointPlan plan) {
        return plan.with(Timing.NONE)
                .with(new Rule.MaxDuration(PROBE_SECONDS))
                .with(new Rule.MaxRequests(PROBE_REQUESTS));
    }

    /** A rate point is stretched towards {@code wantedSeconds}, as a shorter one could not show that it is sustained. */
    PointPlan asPoint(PointPlan plan, int point, double wantedSeconds) {
        double load = plan.load().value();
        double requests = Math.max(minRequests, load * requestsPerUnit);
        if (knob.isRate()) {
            requests = Math.clamp(load * wantedSeconds, requests, MAX_STRETCH * requests);
        }
        return plan.with(new Rule.MaxRequests(Math.clamp(Math.round(requests), 1, RequestLog.MAX_REQUESTS)))
                .withSeed(plan.seed() + (incrementSeed ? point : 0));
    }
}
