package dev.kneecap.analysis.point;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Limits;
import dev.kneecap.analysis.stop.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a target needs to measure one point.
 *
 * @param index the point's place in its run, from 0
 * @param sampleSize how many requests of each status to keep in full
 * @param setting a server setting that this point changes, where that and not the load is being swept
 */
public record PointPlan(
        int index,
        Load load,
        List<Constraint> constraints,
        Timing timing,
        long seed,
        int sampleSize,
        Objectives objectives,
        @Nullable Setting setting) {

    public static final int DEFAULT_SAMPLE_SIZE = 20;
    public static final long DEFAULT_SEED = 42;

    public record Setting(String name, double value) {}

    public PointPlan {
        constraints = List.copyOf(constraints);
    }

    public static PointPlan of(Load load, Rule... rules) {
        return new PointPlan(
                0,
                load,
                Arrays.stream(rules).map(Constraint::of).toList(),
                Timing.NONE,
                DEFAULT_SEED,
                DEFAULT_SAMPLE_SIZE,
                Objectives.NONE,
                null);
    }

    public PointPlan with(Rule rule) {
        var more = new ArrayList<>(constraints);
        more.add(Constraint.of(rule));
        return new PointPlan(index, load, more, timing, seed, sampleSize, objectives, setting);
    }

    /** With these constraints in place of any of the same kinds. */
    public PointPlan replacing(List<Constraint> others) {
        List<Constraint> merged = Stream.concat(
                        others.stream(),
                        constraints.stream()
                                .filter(own -> others.stream()
                                        .noneMatch(other -> other.rule()
                                                .kind()
                                                .equals(own.rule().kind()))))
                .toList();
        return new PointPlan(index, load, merged, timing, seed, sampleSize, objectives, setting);
    }

    public PointPlan with(Timing newTiming) {
        return new PointPlan(index, load, constraints, newTiming, seed, sampleSize, objectives, setting);
    }

    public PointPlan with(Setting newSetting) {
        return new PointPlan(index, load, constraints, timing, seed, sampleSize, objectives, newSetting);
    }

    public PointPlan withSeed(long newSeed) {
        return new PointPlan(index, load, constraints, timing, newSeed, sampleSize, objectives, setting);
    }

    /** Whether the point comes to an end when nothing goes wrong. */
    public boolean isSized() {
        return load.size().isPresent()
                || constraints.stream().anyMatch(constraint -> constraint.rule().limitsSize());
    }

    /** How many requests end before the point does; {@code Integer.MAX_VALUE} if no count limits it. */
    public int requestLimit() {
        Limits limits = Limits.of(constraints);
        return Math.min(
                Math.min(limits.requests(), limits.completed()), load.size().orElse(Integer.MAX_VALUE));
    }

    /** Refuses a warm-up or cool-down that does not fit the point. */
    public void validate() {
        var _ = WindowEdges.of(this);
    }
}
