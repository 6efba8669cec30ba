package dev.kneecap.analysis.curve;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The server's throughput at one load: what the wall and the knees of throughput are found from.
 *
 * @param relativeError the standard error as a share of the throughput, where it is known
 * @param overloaded whether there is other evidence that the server could not keep up
 */
public record Reading(
        double load, double throughput, @Nullable Double relativeError, boolean overloaded) {

    /** In order of load, with repeats averaged. Unthrottled points and those that hide the server are left out. */
    public static List<Reading> of(Curve curve) {
        return curve.throttled().stream()
                .filter(point -> point.throughput() != null && !point.hidesTheServer())
                .collect(Collectors.groupingBy(OperatingPoint::load, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(repeats -> average(repeats, curve.throughputOrigin()))
                .toList();
    }

    public boolean fitsLogAxes() {
        return load > 0 && throughput > 0;
    }

    /** The slope on log axes: 1 where throughput grows in proportion to the load, 0 on a plateau. */
    public double slopeTo(Reading other) {
        return Math.log(other.throughput / throughput) / Math.log(other.load / load);
    }

    private static Reading average(List<OperatingPoint> repeats, Origin origin) {
        double throughput = repeats.stream()
                .collect(Collectors.averagingDouble(point -> Objects.requireNonNull(point.throughput())));
        Double error = repeats.stream()
                .map(OperatingPoint::throughputError)
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .orElse(origin == Origin.EXACT ? Double.valueOf(0) : null);
        boolean overloaded = repeats.stream()
                .flatMap(point -> point.caveats().stream())
                .anyMatch(caveat -> caveat == Caveat.FELL_BEHIND || caveat == Caveat.GROWING_QUEUE);
        return new Reading(
                repeats.getFirst().load(),
                throughput,
                error == null || throughput <= 0 ? null : error / throughput,
                overloaded);
    }
}
