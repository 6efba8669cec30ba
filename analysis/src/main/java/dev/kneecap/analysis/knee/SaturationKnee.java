package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Reading;
import dev.kneecap.analysis.curve.Wall;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The least load that gives 95% of the plateau. Without a plateau, the highest throughput so far stands in for it,
 * which makes the knee a lower bound.
 *
 * @param interval the measured loads on either side of the knee, where there is a plateau
 */
public record SaturationKnee(
        KneeStatus status,
        String reason,
        @Nullable Double knee,
        @Nullable Interval interval) {
    public static final double SHARE_OF_PLATEAU = 0.95;

    /** Takes the readings in order of load. */
    public static SaturationKnee find(List<Reading> readings, Wall wall) {
        double highest =
                readings.stream().mapToDouble(Reading::throughput).max().orElse(0);
        if (readings.size() < 2 || highest == 0) {
            return new SaturationKnee(KneeStatus.NO_KNEE, wall.reason(), null, null);
        }
        double target = SHARE_OF_PLATEAU * Objects.requireNonNullElse(wall.plateau(), highest);
        int first = 0;
        while (readings.get(first).throughput() < target) {
            first++;
        }
        Reading above = readings.get(first);
        if (first == 0) {
            return wall.found()
                    ? new SaturationKnee(
                            KneeStatus.AT_MOST,
                            "the server was already saturated at the lowest load",
                            above.load(),
                            new Interval(0, above.load()))
                    : new SaturationKnee(KneeStatus.NO_KNEE, wall.reason(), null, null);
        }
        Reading below = readings.get(first - 1);
        Interval possible = loadsGiving(target, first > 1 ? readings.get(first - 2) : null, below, above);
        return wall.found()
                ? new SaturationKnee(
                        KneeStatus.OK,
                        "throughput reaches 95% of its plateau here",
                        Math.sqrt(possible.low() * possible.high()),
                        new Interval(below.load(), above.load()))
                : new SaturationKnee(KneeStatus.AT_LEAST, wall.reason(), possible.low(), null);
    }

    /**
     * Where a curve that bends downwards can reach the target between two readings: no sooner than if it kept the
     * slope that it had, as at a sharp corner, and no later than along the chord. Slopes are on log axes.
     */
    private static Interval loadsGiving(double target, @Nullable Reading before, Reading below, Reading above) {
        if (!below.fitsLogAxes()) {
            double share = (target - below.throughput()) / (above.throughput() - below.throughput());
            double load = below.load() + share * (above.load() - below.load());
            return new Interval(load, load);
        }
        double chord = below.slopeTo(above);
        double kept = before != null && before.fitsLogAxes() ? before.slopeTo(below) : 1;
        double gain = target / below.throughput();
        return new Interval(
                below.load() * Math.pow(gain, 1 / Math.max(kept, chord)), below.load() * Math.pow(gain, 1 / chord));
    }
}
