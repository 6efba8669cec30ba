package dev.kneecap.analysis.search;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.stop.Constraint;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Loads that each bring their own constraints.
 *
 * @param incrementSeed whether each stage gets the next seed, and so other requests
 */
public record Stages(List<Stage> stages, boolean incrementSeed) implements Search {
    /** Its constraints replace those of the same kind that the run gives every point. */
    public record Stage(Load load, List<Constraint> constraints) {}

    @Override
    public Optional<Conclusion> run(Prober prober) {
        for (Stage stage : stages) {
            var _ = prober.measure(stage.load(), plan -> apply(stage, plan));
        }
        return Optional.empty();
    }

    @Override
    public List<PointPlan> worstCase(PointTemplate template) {
        return IntStream.range(0, stages.size())
                .mapToObj(
                        i -> apply(stages.get(i), template.plan(i, stages.get(i).load())))
                .toList();
    }

    private PointPlan apply(Stage stage, PointPlan plan) {
        return plan.replacing(stage.constraints()).withSeed(plan.seed() + (incrementSeed ? plan.index() : 0));
    }
}
