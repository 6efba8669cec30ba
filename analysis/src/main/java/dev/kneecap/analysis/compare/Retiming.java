package dev.kneecap.analysis.compare;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.result.Setup;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an error in a simulation's step times does to its figures. If every step takes longer by one factor, the server
 * is the same server on a slower clock, so its curve follows from the one that was simulated.
 *
 * @param error the standard error of a step's time, as a share of it
 * @param slower the findings with every step {@link #REACH} errors longer
 */
record Retiming(double error, Findings measured, Findings slower, Findings faster) {
    /** In standard errors: about as far as each side must be wrong for noise to be called a change. */
    private static final double REACH = 2;

    /** The standard errors of a figure's logarithm, in each direction; infinite where there is no telling. */
    record Shift(double down, double up) {
        static final Shift NONE = either(0);

        static Shift either(double error) {
            return new Shift(error, error);
        }
    }

    static Retiming of(Findings measured, double error) {
        double factor = Math.exp(REACH * error);
        return error == 0 || !Double.isFinite(factor)
                ? new Retiming(error, measured, measured, measured)
                : new Retiming(error, measured, slowed(measured, factor), slowed(measured, 1 / factor));
    }

    /** Of a capacity or a knee. Slower steps lower these, and may take them off the sweep. */
    Shift shiftOf(Function<Findings, @Nullable Double> finding) {
        Double value = finding.apply(measured);
        if (error == 0 || Double.isInfinite(error) || value == null) {
            return Shift.either(error);
        }
        return new Shift(share(finding.apply(slower), value), share(finding.apply(faster), value));
    }

    /** Timings that err differently at each batch size move a finding even where a slower clock would not. */
    private double share(@Nullable Double shifted, double value) {
        return shifted == null
                ? Double.POSITIVE_INFINITY
                : Math.max(error, Math.abs(Math.log(shifted / value)) / REACH);
    }

    /** Slower steps stretch a latency, and in an open loop they also load the server as a higher rate would. */
    double errorOfLatency(double load, Latency latency, Setup setup) {
        Curve curve = measured.curve();
        if (error == 0 || !curve.axis().equals(Axis.RATE) || Double.isInfinite(load)) {
            boolean underARate = !setup.workload()
                    .getOrDefault(Axis.RATE.name(), "unthrottled")
                    .equals("unthrottled");
            return error > 0 && underARate ? Double.POSITIVE_INFINITY : error;
        }
        NavigableMap<Double, Double> byRate = new TreeMap<>();
        curve.throttled()
                .forEach(point -> byRate.computeIfAbsent(
                        point.load(), _ -> point.latenciesMs().get(latency)));
        double here = byRate.getOrDefault(load, Double.NaN);
        double steepest = Stream.concat(
                        Stream.ofNullable(byRate.lowerEntry(load)), Stream.ofNullable(byRate.higherEntry(load)))
                .mapToDouble(next -> Math.abs(Math.log(next.getValue() / here) / Math.log(next.getKey() / load)))
                .max()
                .orElse(Double.POSITIVE_INFINITY);
        return error * (1 + steepest);
    }

    private static Findings slowed(Findings findings, double factor) {
        Curve curve = findings.curve();
        double loadFactor = curve.axis().equals(Axis.RATE) ? 1 / factor : 1;
        List<OperatingPoint> points = curve.points().stream()
                .map(point -> new OperatingPoint(
                        point.load() * loadFactor,
                        times(point.throughput(), 1 / factor),
                        times(point.requestsPerSecond(), 1 / factor),
                        times(point.latenciesMs(), factor),
                        point.unsupported(),
                        point.caveats(),
                        times(point.throughputError(), 1 / factor),
                        point.preemptions(),
                        times(point.latencyErrorsMs(), factor)))
                .toList();
        return Findings.of(curve.withPoints(points), findings.askedLatency(), findings.slos());
    }

    private static @Nullable Double times(@Nullable Double value, double factor) {
        return value == null ? null : value * factor;
    }

    private static Map<Latency, Double> times(Map<Latency, Double> figures, double factor) {
        return figures.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue() * factor));
    }
}
