package dev.kneecap.analysis.theory;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.point.Caveats;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import java.util.EnumSet;
import java.util.Set;

/** A queue measured by its closed form, which gives means only. */
public record ExactQueue(QueueModel queue) implements Target {
    @Override
    public Measurement measure(PointPlan plan) {
        SteadyState state = switch (plan.load()) {
            case Load.Closed closed -> SteadyState.closed(queue, closed.maxConcurrency());
            case Load.Rate rate
            when rate.arrivals().equals(Arrivals.POISSON) -> SteadyState.open(queue, rate.requestsPerSecond());
            default ->
                throw new BadInputException(
                        "exact=true needs Poisson arrivals or a closed loop; use kind=poisson, kind=concurrent or kind=sweep,strategy_type=poisson");
        };
        Set<Caveat> caveats = EnumSet.noneOf(Caveat.class);
        if (Double.isInfinite(state.latencySeconds())) {
            caveats.add(Caveat.GROWING_QUEUE);
        }
        if (state.lostShare() > Caveats.MAX_FAILED_SHARE) {
            caveats.add(Caveat.FAILURES);
        }
        return Measurement.ofFigures(
                plan, Origin.EXACT, Metrics.ofMeans(state.jobsPerSecond(), state.latencySeconds()), caveats);
    }
}
