package dev.kneecap.analysis.search;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import java.util.List;
import java.util.Optional;

/** The loads that the user listed, in that order. */
public record FixedLoads(List<Load> loads) implements Search {
    @Override
    public Optional<Conclusion> run(Prober prober) {
        for (Load load : loads) {
            var _ = prober.measure(load);
        }
        return Optional.empty();
    }

    @Override
    public List<PointPlan> worstCase(PointTemplate template) {
        return template.plans(loads);
    }
}
