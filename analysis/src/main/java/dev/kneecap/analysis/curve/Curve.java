package dev.kneecap.analysis.curve;

import dev.kneecap.analysis.curve.Latency.Statistic;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The points of one sweep, in order of load.
 *
 * @param origin where the latencies came from
 * @param throughputOrigin where the throughput came from
 * @param arrivals the arrival process of a rate sweep, such as {@code poisson}, where it is known
 */
public record Curve(
        String name,
        Axis axis,
        Origin origin,
        Origin throughputOrigin,
        @Nullable String arrivals,
        List<OperatingPoint> points) {

    public Curve {
        points = points.stream()
                .sorted(Comparator.comparingDouble(OperatingPoint::load))
                .toList();
    }

    /** The points at a finite load. */
    public List<OperatingPoint> throttled() {
        return points.stream().filter(point -> !point.isUnthrottled()).toList();
    }

    /** Whether it is a sweep of rates whose arrivals Kneecap made. */
    public boolean hasOwnArrivals() {
        return axis.equals(Axis.RATE) && arrivals != null;
    }

    /** The point of highest throughput, unthrottled or not; of equals, the one at the least load. */
    public Optional<OperatingPoint> peak() {
        return OperatingPoint.fastest(points);
    }

    /**
     * The figure in this curve that answers for {@code asked}. With no statistic named, that is the median, else the
     * mean or an unstated figure, else the only percentile there is. A named statistic is never replaced by another.
     */
    public Answer<Latency> resolve(Latency asked) {
        List<Latency> known = points.stream()
                .flatMap(point -> point.latenciesMs().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        List<Latency> ofMetric =
                known.stream().filter(each -> each.metric() == asked.metric()).toList();
        Stream<Latency> acceptable = asked.statistic() != Statistic.TYPICAL
                ? Stream.of(asked)
                : ofMetric.size() == 1
                        ? ofMetric.stream()
                        : Stream.of(Statistic.P50, Statistic.MEAN, Statistic.TYPICAL)
                                .map(statistic -> new Latency(asked.metric(), statistic));
        String others = (ofMetric.isEmpty() ? known : ofMetric)
                .stream().map(Latency::key).collect(Collectors.joining(", "));
        return Answer.of(
                acceptable.filter(known::contains).findFirst(),
                "the data has no " + asked.key() + (others.isEmpty() ? "" : " (it has " + others + ")"));
    }

    public Curve named(String other) {
        return new Curve(other, axis, origin, throughputOrigin, arrivals, points);
    }

    public Curve withPoints(List<OperatingPoint> others) {
        return new Curve(name, axis, origin, throughputOrigin, arrivals, others);
    }
}
