package dev.kneecap.analysis.search;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Holds each load still, and turns a server setting through its values. */
public record SettingSweep(List<Load> loads, List<PointPlan.Setting> settings) implements Search {
    @Override
    public Optional<Conclusion> run(Prober prober) {
        for (Load load : loads) {
            for (PointPlan.Setting setting : settings) {
                var _ = prober.measure(load, plan -> plan.with(setting));
            }
        }
        return Optional.empty();
    }

    @Override
    public List<PointPlan> worstCase(PointTemplate template) {
        return template.plans(loads.stream()
                .flatMap(load -> Collections.nCopies(settings.size(), load).stream())
                .toList());
    }
}
