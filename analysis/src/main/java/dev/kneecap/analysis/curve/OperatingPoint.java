package dev.kneecap.analysis.curve;

import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One setting of the knob and what it produced. A point with any caveat cannot be the capacity.
 *
 * @param load the knob's value; infinite for an unthrottled point, which counts for the peak only
 * @param throughput output tokens a second
 * @param requestsPerSecond the rate that was served
 * @param latenciesMs every latency figure that is known; infinite where failed requests reach that percentile
 * @param unsupported the percentiles in {@code latenciesMs} that rest on too few requests
 * @param throughputError the standard error of {@code throughput}
 * @param latencyErrorsMs the standard errors of those latencies for which they are known
 */
public record OperatingPoint(
        double load,
        @Nullable Double throughput,
        @Nullable Double requestsPerSecond,
        Map<Latency, Double> latenciesMs,
        Set<Latency> unsupported,
        Set<Caveat> caveats,
        @Nullable Double throughputError,
        @Nullable Long preemptions,
        Map<Latency, Double> latencyErrorsMs) {

    public OperatingPoint {
        latenciesMs = Map.copyOf(latenciesMs);
        unsupported = Set.copyOf(unsupported);
        caveats = Set.copyOf(caveats);
        latencyErrorsMs = Map.copyOf(latencyErrorsMs);
    }

    /** A point whose latencies come with no errors. */
    public OperatingPoint(
            double load,
            @Nullable Double throughput,
            @Nullable Double requestsPerSecond,
            Map<Latency, Double> latenciesMs,
            Set<Latency> unsupported,
            Set<Caveat> caveats,
            @Nullable Double throughputError,
            @Nullable Long preemptions) {
        this(
                load,
                throughput,
                requestsPerSecond,
                latenciesMs,
                unsupported,
                caveats,
                throughputError,
                preemptions,
                Map.of());
    }

    /** A point of which only throughput and one latency are known. */
    public static OperatingPoint of(double load, double throughput, Latency latency, double latencyMs) {
        return new OperatingPoint(load, throughput, null, Map.of(latency, latencyMs), Set.of(), Set.of(), null, null);
    }

    public OperatingPoint with(Caveat caveat) {
        var more = EnumSet.of(caveat);
        more.addAll(caveats);
        return withCaveats(more);
    }

    public OperatingPoint withCaveats(Set<Caveat> others) {
        return new OperatingPoint(
                load,
                throughput,
                requestsPerSecond,
                latenciesMs,
                unsupported,
                others,
                throughputError,
                preemptions,
                latencyErrorsMs);
    }

    /** A latency's standard error as a share of it, where that is known. */
    public OptionalDouble relativeError(Latency latency) {
        return share(latencyErrorsMs.get(latency), latenciesMs.get(latency));
    }

    public OptionalDouble relativeThroughputError() {
        return share(throughputError, throughput);
    }

    private static OptionalDouble share(@Nullable Double error, @Nullable Double value) {
        return error == null || value == null || value <= 0 ? OptionalDouble.empty() : OptionalDouble.of(error / value);
    }

    /** Whether its queue shows that the server could not keep up. */
    public boolean isOverloaded() {
        return caveats.contains(Caveat.FELL_BEHIND) || caveats.contains(Caveat.GROWING_QUEUE);
    }

    /** Whether a latency that it has is over its limit. */
    public boolean misses(List<Slo> slos) {
        return slos.stream().anyMatch(slo -> latenciesMs.getOrDefault(slo.latency(), 0.0) > slo.limitMs());
    }

    public boolean isUnthrottled() {
        return Double.isInfinite(load);
    }

    /** Whether a limit other than the server's shaped this point. */
    public boolean hidesTheServer() {
        return caveats.stream().anyMatch(Caveat::hidesTheServer);
    }

    /** The first of the points with the highest throughput. */
    static Optional<OperatingPoint> fastest(List<OperatingPoint> points) {
        return points.stream()
                .filter(point -> point.throughput != null)
                .max(Comparator.comparingDouble(
                        point -> Position.significant(Objects.requireNonNull(point.throughput))));
    }
}
