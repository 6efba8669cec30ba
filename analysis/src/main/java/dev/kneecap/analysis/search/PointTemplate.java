package dev.kneecap.analysis.search;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the points of a run have in common.
 *
 * @param constraints those of the first point, the second and so on; the last entry serves all later points
 */
public record PointTemplate(
        List<List<Constraint>> constraints, Timing timing, long seed, int sampleSize, Objectives objectives) {
    public static PointTemplate of(Rule... rules) {
        return new PointTemplate(
                List.of(Arrays.stream(rules).map(Constraint::of).toList()),
                Timing.NONE,
                PointPlan.DEFAULT_SEED,
                PointPlan.DEFAULT_SAMPLE_SIZE,
                Objectives.NONE);
    }

    public List<PointPlan> plans(List<Load> loads) {
        return IntStream.range(0, loads.size())
                .mapToObj(index -> plan(index, loads.get(index)))
                .toList();
    }

    public PointPlan plan(int index, Load load) {
        return new PointPlan(
                index,
                load,
                constraints.get(Math.min(index, constraints.size() - 1)),
                timing,
                seed,
                sampleSize,
                objectives,
                null);
    }
}
