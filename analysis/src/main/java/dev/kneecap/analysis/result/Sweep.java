package dev.kneecap.analysis.result;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Slo;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A curve, with what its source says beyond the points.
 *
 * @param trials the runs behind the points, repeats included, in the order measured
 * @param command the command line that measures it again, where Kneecap measured it
 * @param slos the promises that it was saved with
 */
public record Sweep(
        Curve curve,
        Setup setup,
        List<Trial> trials,
        @Nullable String command,
        List<Slo> slos) {

    /** One that Kneecap did not measure. */
    public Sweep(Curve curve, Setup setup, List<Trial> trials) {
        this(curve, setup, trials, null, List.of());
    }

    /** A sweep of which only the curve is known. */
    public static Sweep of(Curve curve) {
        return new Sweep(
                curve, Setup.UNKNOWN, curve.points().stream().map(Trial::of).toList());
    }

    public String name() {
        return curve.name();
    }

    public Sweep named(String name) {
        return new Sweep(curveOf(name, curve.points()), setup, trials, command, slos);
    }

    /** A curve like this one, of other points. */
    public Curve curveOf(String name, List<OperatingPoint> points) {
        return curve.named(name).withPoints(points);
    }

    /** The lengths of the run that has the most requests behind them. */
    public Lengths lengths() {
        return trials.stream()
                .map(Trial::lengths)
                .max(Comparator.comparingLong(Lengths::requests))
                .orElse(Lengths.UNKNOWN);
    }
}
