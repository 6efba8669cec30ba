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
    private static final double SHARE_OF_PLATEAU = 0.95;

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
        double knee = loadGiving(target, below, above);
        return wall.found()
                ? new SaturationKnee(
                        KneeStatus.OK,
                        "throughput reaches 95% of its plateau here",
                        knee,
                        new Interval(below.load(), above.load()))
                : new SaturationKnee(KneeStatus.AT_LEAST, wall.reason(), knee, null);
    }

    /** Interpolates on log axes, where a proportional rise is straight and a rounded one nearly so. */
    private static double loadGiving(double target, Reading below, Reading above) {
        if (below.load() <= 0 || below.throughput() <= 0) {
            double share = (target - below.throughput()) / (above.throughput() - below.throughput());
            return below.load() + share * (above.load() - below.load());
        }
        double share = Math.log(target / below.throughput()) / Math.log(above.throughput() / below.throughput());
        return below.load() * Math.pow(above.load() / below.load(), share);
    }
}
