package dev.kneecap.analysis.search;

import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** GuideLLM's sweep: one request at a time, then as fast as possible, then even steps of rate between the two. */
public record RateSweep(int points, Arrivals arrivals, int maxConcurrency) implements Search {
    @Override
    public Optional<Conclusion> run(Prober prober) {
        Optional<Measurement> slowest = prober.measure(new Load.Synchronous(), RateSweep::withoutRampUp);
        prober.overrule(Halt.Cause.CONSTRAINT);
        Optional<Measurement> fastest = prober.measure(new Load.Throughput(maxConcurrency));
        prober.overrule(Halt.Cause.CONSTRAINT);
        if (slowest.isEmpty() || fastest.isEmpty()) {
            return Optional.empty();
        }
        double low = slowest.get().metrics().servedRate();
        double high = Math.max(low, fastest.get().metrics().servedRate());
        if (high == 0) {
            prober.fail(
                    "no reply began in the sweep's first two points, so it has no rates to try; make the points longer");
            return Optional.empty();
        }
        // One request at a time already fills a server that does not batch, whose knee then lies below that rate.
        double from = high < 2 * low ? 0 : low;
        int steps = points - 2;
        for (int step = 1; step <= steps; step++) {
            var load = new Load.Rate(from + step * (high - from) / steps, arrivals, maxConcurrency);
            var _ = prober.measure(load, RateSweep::withoutRampUp);
        }
        return Optional.empty();
    }

    private static PointPlan withoutRampUp(PointPlan plan) {
        return plan.with(new Timing(0, plan.timing().warmUp(), plan.timing().coolDown()));
    }

    @Override
    public List<PointPlan> worstCase(PointTemplate template) {
        var loads = new ArrayList<Load>(Collections.nCopies(points, new Load.Throughput(maxConcurrency)));
        loads.set(0, new Load.Synchronous());
        return template.plans(loads);
    }
}
