package dev.kneecap.analysis.curve;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

    /**
     * The readings to fit a saturation point to. Where Kneecap made the arrivals they are in requests a second, and a
     * sustained rate counts as served in full: its throughput would only add the noise of how many happened to arrive.
     */
    public static List<Reading> ofService(Curve curve) {
        boolean byRate = curve.hasOwnArrivals()
                && curve.throttled().stream().allMatch(point -> point.requestsPerSecond() != null);
        List<OperatingPoint> points = !byRate
                ? curve.points()
                : curve.throttled().stream().map(Reading::inRequests).toList();
        return of(curve.withPoints(points)).stream()
                .filter(Reading::fitsLogAxes)
                .toList();
    }

    private static OperatingPoint inRequests(OperatingPoint point) {
        boolean sustained = point.caveats().isEmpty();
        double served = sustained ? point.load() : Objects.requireNonNull(point.requestsPerSecond());
        double error = sustained ? 0 : served * point.relativeThroughputError().orElse(0);
        return new OperatingPoint(point.load(), served, served, Map.of(), Set.of(), point.caveats(), error, null);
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
                .reduce(Math::hypot)
                .map(sum -> sum / repeats.size())
                .orElse(origin == Origin.EXACT ? Double.valueOf(0) : null);
        boolean overloaded = repeats.stream().anyMatch(OperatingPoint::isOverloaded);
        return new Reading(
                repeats.getFirst().load(),
                throughput,
                error == null || throughput <= 0 ? null : error / throughput,
                overloaded);
    }
}
