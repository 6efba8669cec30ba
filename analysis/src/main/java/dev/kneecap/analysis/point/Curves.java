package dev.kneecap.analysis.point;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.load.Load;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;

/** Sorts a run's measurements into curves. */
public final class Curves {
    /** How far a rate may lie above all that the server served, once a higher one has overloaded it, and until then. */
    private static final double SERVED_SLACK = 1.02;

    private static final double UNPUSHED_SLACK = 1.1;

    private Curves() {}

    /** One curve for each axis or, where a server setting was swept, for each load that it was swept under. */
    public static List<Curve> of(List<Measurement> measurements) {
        // A sweep's first point only finds its lowest rate. Having no queue, it would outshine every open loop.
        boolean sweep = measurements.stream().anyMatch(point -> point.axis().equals(Axis.RATE));
        var groups = new LinkedHashMap<String, List<Measurement>>();
        for (Measurement point : measurements) {
            if (point.isUsable() && !(sweep && point.plan().load() instanceof Load.Synchronous)) {
                groups.computeIfAbsent(name(point), _ -> new ArrayList<>()).add(point);
            }
        }
        return groups.entrySet().stream()
                .map(group -> curve(group.getKey(), group.getValue()))
                .toList();
    }

    public static String name(Measurement point) {
        Load load = point.plan().load();
        if (point.plan().setting() == null) {
            return load.axis().name();
        }
        String value = Double.isFinite(load.value())
                ? BigDecimal.valueOf(load.value()).stripTrailingZeros().toPlainString()
                : "unthrottled";
        return point.axis().name() + " at " + load.axis().name() + " " + value;
    }

    private static Curve curve(String name, List<Measurement> points) {
        Measurement first = points.getFirst();
        String arrivals = switch (points.getLast().plan().load()) {
            case Load.Rate rate -> rate.arrivals().key();
            case Load.Replay _ -> "trace";
            default -> null;
        };
        List<OperatingPoint> all =
                points.stream().map(Measurement::operatingPoint).toList();
        return new Curve(
                name,
                first.axis(),
                first.origin(),
                first.origin(),
                arrivals,
                all.stream()
                        .map(point -> first.axis().equals(Axis.RATE) && isBeyondTheServer(point, all)
                                ? point.with(Caveat.TOO_SHORT)
                                : point)
                        .toList());
    }

    /** A short point can hide a growing queue, or get fewer arrivals than it asked for. Some point must have served its rate. */
    private static boolean isBeyondTheServer(OperatingPoint rate, List<OperatingPoint> all) {
        boolean pushedHarder = all.stream().anyMatch(other -> other.load() > rate.load() && other.isOverloaded());
        double slack = pushedHarder ? SERVED_SLACK : UNPUSHED_SLACK;
        return rate.caveats().isEmpty()
                && all.stream()
                        .allMatch(other ->
                                rate.load() > slack * Objects.requireNonNullElse(other.requestsPerSecond(), 0.0));
    }
}
