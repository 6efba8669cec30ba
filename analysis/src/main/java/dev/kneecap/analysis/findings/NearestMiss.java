package dev.kneecap.analysis.findings;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Interval;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Where no load met the SLOs, the point that came closest: the one whose worst latency is the least multiple of its limit.
 *
 * @param broken the promises that it missed, each naming the statistic that it was checked against
 */
public record NearestMiss(OperatingPoint point, List<Slo> broken) {
    /** Empty if some point met them all, or none has every figure. */
    public static Optional<NearestMiss> of(Findings findings) {
        Curve curve = findings.curve();
        List<Slo> slos = findings.slos().stream()
                .map(slo -> new Slo(
                        Objects.requireNonNullElse(curve.resolve(slo.latency()).value(), slo.latency()), slo.limitMs()))
                .toList();
        return curve.throttled().stream()
                .filter(point -> slos.stream().allMatch(slo -> latencyMs(point, slo) > 0))
                .map(point -> new NearestMiss(
                        point,
                        slos.stream()
                                .filter(slo -> latencyMs(point, slo) > slo.limitMs())
                                .toList()))
                .min(Comparator.comparingDouble(NearestMiss::factor))
                .filter(nearest -> !nearest.broken.isEmpty() && Double.isFinite(nearest.factor()));
    }

    public double latencyMs(Slo slo) {
        return latencyMs(point, slo);
    }

    /** The low end of that latency's 90% interval. */
    private double leastMs(Slo slo) {
        return latencyMs(slo)
                - Interval.STANDARD_ERRORS * point.latencyErrorsMs().getOrDefault(slo.latency(), 0.0);
    }

    /** Whether the load was sustained, and every broken promise may have been broken by chance. */
    public boolean isWithinNoise() {
        return point.caveats().isEmpty() && broken.stream().allMatch(slo -> leastMs(slo) <= slo.limitMs());
    }

    private static double latencyMs(OperatingPoint point, Slo slo) {
        return point.latenciesMs().getOrDefault(slo.latency(), 0.0);
    }

    private double factor() {
        return broken.stream()
                .mapToDouble(slo -> latencyMs(slo) / slo.limitMs())
                .max()
                .orElse(1);
    }
}
