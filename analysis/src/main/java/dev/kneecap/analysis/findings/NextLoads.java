package dev.kneecap.analysis.findings;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Reading;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.knee.Overload;
import dev.kneecap.analysis.knee.PowerKnee;
import dev.kneecap.analysis.knee.SaturationKnee;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where to measure next, when a sweep missed something. Each is null where nothing is missing on that side, or where
 * another load would not help.
 */
public record NextLoads(@Nullable Double lower, @Nullable Double higher) {
    private static final double STRIDE = 2;

    static NextLoads of(Curve curve, PowerKnee power, SaturationKnee saturation) {
        List<OperatingPoint> points = curve.throttled();
        if (Reading.of(curve).stream().noneMatch(Reading::fitsLogAxes)) {
            return new NextLoads(null, null);
        }
        var overload = new Overload(curve);
        boolean missedBelow = power.place() == PowerKnee.Place.LOWEST
                || saturation.status() == KneeStatus.AT_MOST
                || overload.isSwamped(points.getFirst());
        boolean missedAbove = power.place() == PowerKnee.Place.HIGHEST || saturation.interval() == null;

        boolean counted = !curve.axis().equals(Axis.RATE) && points.stream().allMatch(point -> point.load() % 1 == 0);
        OperatingPoint first = points.getFirst();
        OperatingPoint last = points.getLast();
        double served = Objects.requireNonNullElse(first.requestsPerSecond(), 0.0);
        double half = (overload.isSwamped(first) && served > 0 ? served : first.load()) / STRIDE;
        double lower = counted ? Math.floor(half) : half;
        double higher = last.load() * STRIDE;
        return new NextLoads(
                missedBelow && lower > 0 ? lower : null,
                missedAbove && higher > 0 && !last.hidesTheServer() && !overload.isSwamped(last) ? higher : null);
    }
}
