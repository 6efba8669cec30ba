package dev.kneecap.analysis.curve;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Curves built from a few numbers. */
public final class TestCurves {
    public static final Latency TTFT_P50 = Latency.parse("ttft_p50");

    private TestCurves() {}

    public static Curve of(Axis axis, List<OperatingPoint> points) {
        return new Curve("test", axis, Origin.MEASURED, Origin.MEASURED, null, points);
    }

    public static Curve of(Axis axis, OperatingPoint... points) {
        return of(axis, List.of(points));
    }

    /** Throughputs at the loads 1, 2, 4 and so on, in a closed loop. */
    public static Curve doubling(double... throughputs) {
        return of(
                Axis.CONCURRENCY,
                IntStream.range(0, throughputs.length)
                        .mapToObj(i -> point(1 << i, throughputs[i], 1000.0 * (1 << i) / throughputs[i]))
                        .toList());
    }

    public static OperatingPoint point(double load, double throughput, double ttftMs, Caveat... caveats) {
        return new OperatingPoint(
                load, throughput, null, Map.of(TTFT_P50, ttftMs), Set.of(), Set.of(caveats), null, null);
    }

    public static Curve with(Curve curve, OperatingPoint extra) {
        return of(
                curve.axis(),
                Stream.concat(curve.points().stream(), Stream.of(extra)).toList());
    }
}
