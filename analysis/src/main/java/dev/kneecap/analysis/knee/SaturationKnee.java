package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Reading;
import dev.kneecap.analysis.curve.Wall;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The least load that gives 95% of the plateau. Without a plateau, the highest throughput so far stands in for it,
 * which makes the knee a lower bound.
 *
 * @param interval where there is a plateau
 */
public record SaturationKnee(
        KneeStatus status,
        String reason,
        @Nullable Double knee,
        @Nullable Interval interval) {
    public static final double SHARE_OF_PLATEAU = 0.95;

    public static SaturationKnee find(Curve curve, Wall wall) {
        List<Reading> readings = Reading.of(curve);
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
        if (!wall.found()) {
            double load = soonest(target, first > 1 ? readings.get(first - 2) : null, readings.get(first - 1), above);
            return new SaturationKnee(KneeStatus.AT_LEAST, wall.reason(), Math.min(load, mostServed(curve)), null);
        }
        var fit = new SaturationFit(Reading.ofService(curve));
        // There is less than one request a second, but not less than one stream or slot.
        double least = curve.axis().equals(Axis.RATE)
                ? 0
                : Math.min(1, readings.getFirst().load());
        Interval interval = fit.interval();
        return new SaturationKnee(
                KneeStatus.OK,
                "throughput reaches 95% of its plateau here",
                Math.max(least, fit.quantile(0.5)),
                new Interval(Math.max(least, interval.low()), Math.max(least, interval.high())));
    }

    /** A rate beyond what was served shows nothing about where the plateau begins. */
    private static double mostServed(Curve curve) {
        return curve.throttled().stream()
                .filter(point -> curve.axis().equals(Axis.RATE) && point.requestsPerSecond() != null)
                .mapToDouble(point -> Objects.requireNonNull(point.requestsPerSecond()))
                .max()
                .orElse(Double.POSITIVE_INFINITY);
    }

    /** A curve that bends downwards reaches the target no sooner than if it kept the slope that it had, on log axes. */
    private static double soonest(double target, @Nullable Reading before, Reading below, Reading above) {
        if (!below.fitsLogAxes()) {
            return below.load();
        }
        double kept = before != null && before.fitsLogAxes() ? before.slopeTo(below) : 1;
        return below.load() * Math.pow(target / below.throughput(), 1 / Math.max(kept, below.slopeTo(above)));
    }
}
