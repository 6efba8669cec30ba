package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;

/** What the points of a curve that were not sustained say about the highest rate that its server can serve. */
public final class Overload {
    /** A rate served below this share of what was offered shows the most that the server can do, however short the point. */
    private static final double PLAINLY_BEHIND = 0.85;

    /** The same for a server whose batch was still growing, which serves less than it later will. */
    private static final double BEYOND_FILLING = 0.6;

    /** A rate that another point served this many times over was not too much, whatever its own queue did. */
    private static final double OUTSERVED = 1.1;

    private static final double BEYOND_LUCK = 3;
    private static final double SHORT_POINT_NOISE = 0.05;
    private static final double UNKNOWN_NOISE = 0.03;
    private static final double SURE = 2;
    private static final Latency PACE = new Latency(Latency.Metric.TPOT, Latency.Statistic.MEAN);

    private static final Set<Caveat> EXCUSABLE =
            Set.of(Caveat.TOO_SHORT, Caveat.GROWING_QUEUE, Caveat.FELL_BEHIND, Caveat.STILL_FILLING);

    private final Curve curve;
    private final double surelyServed;
    private final double mostServed;
    private final double fastestPaceMs;

    public Overload(Curve curve) {
        this.curve = curve;
        surelyServed = curve.throttled().stream()
                .filter(_ -> curve.hasOwnArrivals())
                .mapToDouble(point -> served(point) * Math.exp(-SURE * servedNoise(point)))
                .max()
                .orElse(0);
        mostServed =
                curve.throttled().stream().mapToDouble(Overload::served).max().orElse(0);
        fastestPaceMs = curve.throttled().stream()
                .mapToDouble(point -> point.latenciesMs().getOrDefault(PACE, Double.POSITIVE_INFINITY))
                .min()
                .orElse(0);
    }

    /** A rate that some point surely served. No lower one can have been too much, whatever a short point showed. */
    double surelyServed() {
        return surelyServed;
    }

    /** Whether the point's rate is more than the server can serve. */
    public boolean isBehind(OperatingPoint point) {
        return curve.axis().equals(Axis.RATE)
                && point.requestsPerSecond() != null
                && point.load() > surelyServed
                && !point.caveats().isEmpty()
                && !point.caveats().contains(Caveat.FAILURES)
                && fellShort(point);
    }

    /** Whether a higher rate would only lengthen the server's queue. */
    public boolean isSwamped(OperatingPoint point) {
        return !point.hidesTheServer()
                && mostServed <= OUTSERVED * point.load()
                && (isBehind(point) || (curve.axis().equals(Axis.RATE) && point.isOverloaded()));
    }

    private boolean fellShort(OperatingPoint point) {
        double noise = servedNoise(point);
        double unlucky = point.load() * Math.exp(-BEYOND_LUCK * noise);
        if (isFilling(point)) {
            return withAnyBatch(point) < unlucky || served(point) < Math.min(unlucky, BEYOND_FILLING * point.load());
        }
        return served(point)
                < (point.isOverloaded()
                        ? point.load() * (1 - noise)
                        : Math.min(unlucky, PLAINLY_BEHIND * point.load()));
    }

    /** In a short point of our own, a queue may have grown only because more requests arrived than usual. */
    public boolean isInconclusive(OperatingPoint point) {
        return !isBehind(point)
                && (curve.hasOwnArrivals() ? EXCUSABLE : Set.of(Caveat.TOO_SHORT, Caveat.UNVERIFIED))
                        .containsAll(point.caveats());
    }

    /** One draw of the rate that the server would have settled at, under a load that it was behind. */
    double drawServed(OperatingPoint behind, RandomGenerator random) {
        // A growing batch also spends on prompts the time that it would later spend on replies.
        double most = isFilling(behind) ? behind.load() : served(behind);
        double least = Math.max(served(behind), Math.min(surelyServed, most));
        return least
                * Math.pow(most / least, random.nextDouble())
                * Math.exp(servedNoise(behind) * random.nextGaussian());
    }

    private static boolean isFilling(OperatingPoint point) {
        return point.caveats().contains(Caveat.STILL_FILLING);
    }

    /**
     * The most that a larger batch could serve. It can only spread the part of a step that every batch pays, which is no
     * more than the fastest step seen. Infinite if the steps have not slowed.
     */
    public double withAnyBatch(OperatingPoint point) {
        double paceMs = point.latenciesMs().getOrDefault(PACE, 0.0);
        return paceMs > fastestPaceMs ? served(point) / (1 - fastestPaceMs / paceMs) : Double.POSITIVE_INFINITY;
    }

    private static double served(OperatingPoint point) {
        return Objects.requireNonNullElse(point.requestsPerSecond(), 0.0);
    }

    private double servedNoise(OperatingPoint point) {
        return Math.max(
                point.relativeThroughputError().orElse(curve.origin() == Origin.EXACT ? 0 : UNKNOWN_NOISE),
                point.caveats().contains(Caveat.TOO_SHORT) ? SHORT_POINT_NOISE : 0);
    }
}
