package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Crossing.Level;
import dev.kneecap.analysis.stats.Scatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The load at which the first SLO breaks or the server falls behind, drawn many times with the points' own noise. */
public final class CapacityEstimate {
    /** A point's own error leaves out what differs from one point to the next. */
    private static final double LEAST_NOISE = 0.01;
    /** An error that is itself estimated, from ten batches, makes for Student's t with this many degrees of freedom. */
    private static final int BATCH_FREEDOM = 9;
    /** Arrivals bunch differently in each point, which acts like an error in its rate, this large beside its throughput's. */
    private static final double BUNCHING = 0.6;

    /** The error that all points share (see {@link #unseen}), beside the throughput error of the longest point near the limit. */
    private static final double UNSEEN = 0.8;
    /** Its mean, in units of its size. Every point starts with an empty queue, which can only flatter the server. */
    private static final double FLATTERY = 0.5;

    private static final double NEAR = 0.2;
    /** An error beyond this is that of a point on a cliff, and says nothing of its neighbours'. */
    private static final double CLIFF_NOISE = 0.25;
    /** However noisy the last point, the limit that it missed is put no further than this beyond it. */
    private static final double PAST_THE_SWEEP = 1.25;

    private final Curve curve;
    private final Capacity capacity;
    private final boolean ownRates;
    private final boolean counted;
    private final Overload overload;
    /** The first point above the capacity that was not sustained. */
    private final @Nullable OperatingPoint beyond;

    private final List<OperatingPoint> points;

    private CapacityEstimate(Curve curve, Capacity capacity) {
        this.curve = curve;
        this.capacity = capacity;
        ownRates = curve.hasOwnArrivals();
        counted =
                !curve.axis().equals(Axis.RATE) && curve.throttled().stream().allMatch(point -> point.load() % 1 == 0);
        overload = new Overload(curve);
        beyond = curve.throttled().stream()
                .filter(point -> point.load() > capacity.highestLoad()
                        && !point.caveats().isEmpty()
                        && !point.hidesTheServer())
                .filter(point -> misses(point) || !overload.isInconclusive(point))
                .findFirst()
                .orElse(null);
        points = curve.throttled().stream()
                .filter(point -> point.load() > 0
                        && (point.caveats().isEmpty()
                                || (misses(point) && !overload.isBehind(point) && !point.hidesTheServer())))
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
        List<double[]> noises = capacity.slos().stream().map(estimate::noises).toList();
        return Optional.of(Estimate.resample(random -> estimate.draw(noises, random)));
    }

    private boolean misses(OperatingPoint point) {
        return point.misses(capacity.slos());
    }

    private static double latencyMs(OperatingPoint point, Slo slo) {
        return point.latenciesMs().getOrDefault(slo.latency(), 0.0);
    }

    /** The error of each point's log latency. */
    private double[] noises(Slo slo) {
        double scatter = scatter(slo);
        double[] own = points.stream()
                .mapToDouble(point -> Math.max(
                        LEAST_NOISE,
                        Math.log1p(point.relativeError(slo.latency()).orElse(scatter))))
                .toArray();
        return !isInSteps(slo)
                ? own
                : IntStream.range(0, own.length)
                        .mapToDouble(
                                i -> Math.max(own[i], noiseNear(points.get(i).load(), own)))
                        .toArray();
    }

    /**
     * A closed loop's TTFT is a whole number of the server's steps, so its percentiles jump, and a point that sits between
     * two jumps shows no error at all. Its streams also start together, and every point carries some of that wave.
     */
    private boolean isInSteps(Slo slo) {
        return curve.axis().equals(Axis.CONCURRENCY)
                && slo.latency().metric() == Latency.Metric.TTFT
                && slo.latency().statistic().isPercentile();
    }

    private double noiseNear(double load, double[] noises) {
        return Math.sqrt(IntStream.range(0, noises.length)
                .filter(i -> Math.abs(Math.log(points.get(i).load() / load)) < NEAR)
                .mapToDouble(i -> Math.pow(Math.min(noises[i], CLIFF_NOISE), 2))
                .average()
                .orElse(0));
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

    private double draw(List<double[]> noises, RandomGenerator random) {
        double ceiling = ceiling(random);
        double load = ceiling;
        for (int i = 0; i < noises.size(); i++) {
            Slo slo = capacity.slos().get(i);
            var levels = new ArrayList<Level>();
            double wave = isInSteps(slo) ? noiseNear(capacity.highestLoad(), noises.get(i)) * random.nextGaussian() : 0;
            for (int at = 0; at < points.size(); at++) {
                OperatingPoint point = points.get(at);
                double carried = carriedLoad(point, random);
                double noise = noises.get(i)[at];
                if (latencyMs(point, slo) > 0 && (beyond == null || !overload.isBehind(beyond) || carried < ceiling)) {
                    levels.add(new Level(
                            carried,
                            Math.log(latencyMs(point, slo) / slo.limitMs()) + wave + noise * student(random),
                            weight(point, noise)));
                }
            }
            levels.sort(Comparator.comparingDouble(Level::load));
            if (beyond != null && overload.isBehind(beyond)) {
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
            load = Math.min(load, Crossing.draw(levels, random).orElseGet(() -> beyondAll(levels, slo)));
        }
        return counted ? Math.floor(load) : load * Math.exp(unseen(load) * (random.nextGaussian() - FLATTERY));
    }

    /** In a draw where no level is over a limit that a point did miss, the latency goes on in proportion to the load. */
    private double beyondAll(List<Level> levels, Slo slo) {
        return levels.isEmpty() || points.stream().noneMatch(point -> point.misses(List.of(slo)))
                ? Double.POSITIVE_INFINITY
                : levels.getLast().load() * Math.exp(Math.abs(levels.getLast().logLatency()));
    }

    /** Bailey's method. */
    private static double student(RandomGenerator random) {
        double radius = Math.sqrt(BATCH_FREEDOM * (Math.pow(1 - random.nextDouble(), -2.0 / BATCH_FREEDOM) - 1));
        return radius * Math.cos(Math.PI * random.nextDouble());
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
            return PAST_THE_SWEEP * points.getLast().load();
        }
        if (overload.isBehind(beyond)) {
            double served = overload.drawServed(beyond, random);
            double sustained = ownRates
                    ? Math.max(overload.surelyServed(), carriedLoad(capacity.point(), random))
                    : capacity.load();
            return Math.min(beyond.load(), Math.max(served, sustained));
        }
        // If its latency explains the point, that is what places the limit; otherwise nothing does.
        return misses(beyond)
                ? Math.max(beyond.load(), points.getLast().load())
                : random.nextDouble(capacity.highestLoad(), beyond.load());
    }
}
