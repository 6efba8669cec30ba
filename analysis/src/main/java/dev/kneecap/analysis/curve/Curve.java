package dev.kneecap.analysis.curve;

import java.util.Comparator;
import java.util.List;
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
}
