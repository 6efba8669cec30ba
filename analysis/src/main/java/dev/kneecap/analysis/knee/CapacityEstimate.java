package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Crossing.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The load at which the first SLO breaks or the server falls behind, drawn many times with the points' own noise. */
public final class CapacityEstimate {
    private static final double LEAST_NOISE = 0.005;
    /** A rate served below this share of what was offered shows the most that the server can do, however short the point. */
    private static final double PLAINLY_BEHIND = 0.85;

    private static final double SHORT_POINT_NOISE = 0.05;
    private static final double UNKNOWN_NOISE = 0.03;
    private static final double SURE = 2;
    /** Arrivals bunch differently in each point, which acts like an error in its rate, this large beside its throughput's. */
    private static final double BUNCHING = 0.7;

    /** That shared error, beside the throughput error of the longest point near the limit. */
    private static final double UNSEEN = 0.9;

    private static final double NEAR = 0.2;

    private static final Set<Caveat> EXCUSABLE = Set.of(Caveat.TOO_SHORT, Caveat.GROWING_QUEUE, Caveat.FELL_BEHIND);

    private final Curve curve;
    private final Capacity capacity;
    private final boolean ownRates;
    private final boolean counted;
    /** A rate that some point surely served. No lower one can have been too much, whatever a short point showed. */
    private final double surelyServed;
    /** The first point above the capacity that was not sustained. */
    private final @Nullable OperatingPoint beyond;

    private final List<OperatingPoint> points;

    private CapacityEstimate(Curve curve, Capacity capacity) {
        this.curve = curve;
        this.capacity = capacity;
        ownRates = curve.axis().equals(Axis.RATE) && curve.arrivals() != null;
        counted =
                !curve.axis().equals(Axis.RATE) && curve.throttled().stream().allMatch(point -> point.load() % 1 == 0);
        surelyServed = !ownRates
                ? 0
                : curve.throttled().stream()
                        .mapToDouble(point -> Objects.requireNonNullElse(point.requestsPerSecond(), 0.0)
                                * Math.exp(-SURE * servedNoise(point)))
                        .max()
                        .orElse(0);
        beyond = curve.throttled().stream()
                .filter(point -> point.load() > capacity.highestLoad()
                        && !point.caveats().isEmpty()
                        && !point.hidesTheServer())
                .filter(point -> misses(point) || !isInconclusive(point))
                .findFirst()
                .orElse(null);
        points = curve.throttled().stream()
                .filter(point -> point.load() > 0
                        && (point.caveats().isEmpty()
                                || (misses(point) && !isBehind(point) && !point.hidesTheServer())))
                .toList();
    }

    /** Empty where the sweep does not bracket the capacity, or a higher setting is no heavier a load. */
    public static Optional<Estimate> of(Curve curve, Capacity capacity) {
        var estimate = new CapacityEstimate(curve, capacity);
        boolean bracketed = estimate.beyond != null
                || estimate.points.stream()
                        .anyMatch(point -> point.load() > capacity.highestLoad() && estimate.misses(point));
        if (!bracketed || capacity.highestLoad() <= 0 || curve.axis().isServerSetting()) {
            return Optional.empty();
        }
        double[] scatters =
                capacity.slos().stream().mapToDouble(estimate::scatter).toArray();
        return Optional.of(Estimate.resample(random -> estimate.draw(scatters, random)));
    }

    private boolean misses(OperatingPoint point) {
        return capacity.slos().stream().anyMatch(slo -> latencyMs(point, slo) > slo.limitMs());
    }

    private static double latencyMs(OperatingPoint point, Slo slo) {
        return point.latenciesMs().getOrDefault(slo.latency(), 0.0);
    }

    private boolean isBehind(OperatingPoint point) {
        Double served = point.requestsPerSecond();
        return curve.axis().equals(Axis.RATE)
                && served != null
                && point.load() > surelyServed
                && !point.caveats().isEmpty()
                && !point.caveats().contains(Caveat.FAILURES)
                && served < point.load() * (point.isOverloaded() ? 1 - servedNoise(point) : PLAINLY_BEHIND);
    }

    /** In a short point of our own, a queue may have grown only because more requests arrived than usual. */
    private boolean isInconclusive(OperatingPoint point) {
        return !isBehind(point)
                && (ownRates ? EXCUSABLE : Set.of(Caveat.TOO_SHORT, Caveat.UNVERIFIED)).containsAll(point.caveats());
    }

    private double servedNoise(OperatingPoint point) {
        return Math.max(
                point.relativeThroughputError().orElse(curve.origin() == Origin.EXACT ? 0 : UNKNOWN_NOISE),
                point.caveats().contains(Caveat.TOO_SHORT) ? SHORT_POINT_NOISE : 0);
    }

    private double scatter(Slo slo) {
        return curve.origin() == Origin.EXACT
                ? 0
                : Scatter.of(
                        points.stream().mapToDouble(OperatingPoint::load).toArray(),
                        points.stream()
                                .mapToDouble(point -> latencyMs(point, slo))
                                .toArray());
    }

    private double draw(double[] scatters, RandomGenerator random) {
        double ceiling = ceiling(random);
        // With nothing measured beyond the last point, its own noise says how far past it the limit may lie.
        double load = beyond == null && ownRates
                ? ceiling
                        * Math.exp(Math.abs(
                                points.getLast().relativeThroughputError().orElse(0) * random.nextGaussian()))
                : ceiling;
        for (int i = 0; i < scatters.length; i++) {
            Slo slo = capacity.slos().get(i);
            var levels = new ArrayList<Level>();
            for (OperatingPoint point : points) {
                double carried = carriedLoad(point, random);
                double noise = Math.max(
                        LEAST_NOISE,
                        Math.log1p(point.relativeError(slo.latency()).orElse(scatters[i])));
                if (latencyMs(point, slo) > 0 && (beyond == null || !isBehind(beyond) || carried < ceiling)) {
                    levels.add(new Level(
                            carried,
                            Math.log(latencyMs(point, slo) / slo.limitMs()) + noise * random.nextGaussian(),
                            weight(point, noise)));
                }
            }
            levels.sort(Comparator.comparingDouble(Level::load));
            if (beyond != null && isBehind(beyond)) {
                // In overload a queue grows for ever, but the pace of the tokens is that of a full server.
                boolean queues = List.of(Latency.Metric.TTFT, Latency.Metric.E2E)
                        .contains(slo.latency().metric());
                levels.add(new Level(
                        ceiling,
                        queues
                                ? Double.POSITIVE_INFINITY
                                : Math.log(Math.max(1e-9, latencyMs(beyond, slo) / slo.limitMs())),
                        1));
            }
            load = Math.min(load, Crossing.draw(levels, random).orElse(load));
        }
        return counted ? Math.floor(load) : load * Math.exp(unseen(load) * random.nextGaussian());
    }

    /** Short points all miss the same rare queues, so part of their error does not average out. */
    private double unseen(double load) {
        return !ownRates
                ? 0
                : UNSEEN
                        * points.stream()
                                .filter(point -> Math.abs(Math.log(point.load() / load)) < NEAR)
                                .flatMapToDouble(point -> point.relativeThroughputError().stream())
                                .min()
                                .orElse(0);
    }

    /** A short point's latency can be very steady, for want of the rare queue that a long one meets. */
    private double weight(OperatingPoint point, double noise) {
        return Math.pow(
                ownRates ? Math.max(LEAST_NOISE, point.relativeThroughputError().orElse(noise)) : noise, -2);
    }

    /** Latency follows the arrivals that really came, which in a short point are not quite those asked for. */
    private double carriedLoad(OperatingPoint point, RandomGenerator random) {
        if (!ownRates || point.requestsPerSecond() == null) {
            return point.load();
        }
        return point.requestsPerSecond()
                * Math.exp(BUNCHING * point.relativeThroughputError().orElse(0) * random.nextGaussian());
    }

    /** The most that can be sustained, whatever the latency. */
    private double ceiling(RandomGenerator random) {
        if (beyond == null) {
            return points.getLast().load();
        }
        if (isBehind(beyond)) {
            double served = Objects.requireNonNull(beyond.requestsPerSecond())
                    * Math.exp(servedNoise(beyond) * random.nextGaussian());
            double sustained =
                    ownRates ? Math.max(surelyServed, carriedLoad(capacity.point(), random)) : capacity.load();
            return Math.min(beyond.load(), Math.max(served, sustained));
        }
        // If its latency explains the point, that is what places the limit; otherwise nothing does.
        return misses(beyond)
                ? Math.max(beyond.load(), points.getLast().load())
                : random.nextDouble(capacity.highestLoad(), beyond.load());
    }
}
