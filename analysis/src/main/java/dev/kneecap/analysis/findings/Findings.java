package dev.kneecap.analysis.findings;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Answer;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Reading;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.curve.Tradeoff;
import dev.kneecap.analysis.curve.Wall;
import dev.kneecap.analysis.knee.CapacityEstimate;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.PowerKnee;
import dev.kneecap.analysis.knee.SaturationKnee;
import dev.kneecap.analysis.knee.SegmentedKnee;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one curve says, for one latency and some promises.
 *
 * @param askedLatency the latency as the user named it
 * @param latency the figure in the curve that answers for it
 * @param capacityEstimate where the first SLO breaks, if the sweep brackets that
 * @param sustained the best rate that was sustained, whatever its latency; for a rate sweep only
 */
public record Findings(
        Curve curve,
        Latency askedLatency,
        List<Slo> slos,
        Answer<Latency> latency,
        Answer<Tradeoff> tradeoff,
        List<JudgedPoint> points,
        Answer<OperatingPoint> peak,
        Wall wall,
        PowerKnee power,
        SegmentedKnee segmented,
        SaturationKnee saturation,
        Answer<Capacity> capacity,
        @Nullable Estimate capacityEstimate,
        Answer<Capacity> sustained,
        NextLoads next) {

    /** Dominance compares every pair, and no sweep comes near this size. */
    private static final int MAX_POINTS = 10_000;

    private static final double OFF_THE_CHART = 20;

    public static Findings of(Curve curve, Latency latency, List<Slo> slos) {
        BadInputException.require(
                curve.points().size() <= MAX_POINTS,
                "sweep '" + curve.name() + "' has more than " + MAX_POINTS
                        + " points; give one row for each load, not for each request");
        Answer<Latency> resolved = curve.resolve(latency);
        Answer<Tradeoff> tradeoff = Tradeoff.of(curve, latency);
        PowerKnee power = powerKnee(tradeoff, curve);

        Wall wall = Wall.of(curve);
        SaturationKnee saturation = SaturationKnee.find(curve, wall);
        Answer<Capacity> capacity = slos.isEmpty() ? Answer.none("no SLO was given") : Capacity.of(curve, slos);
        Capacity passed = capacity.value();
        Estimate limit =
                passed == null ? null : CapacityEstimate.of(curve, passed).orElse(null);
        return new Findings(
                curve,
                latency,
                List.copyOf(slos),
                resolved,
                tradeoff,
                JudgedPoint.allOf(curve, resolved.value(), tradeoff.value(), power),
                Answer.of(curve.peak(), "the data has no throughput"),
                wall,
                power,
                SegmentedKnee.fit(Reading.of(curve)),
                saturation,
                passed == null || limit == null ? capacity : Answer.of(passed.upTo(limit.load(), curve)),
                limit,
                curve.axis().equals(Axis.RATE) ? Capacity.of(curve, List.of()) : Answer.none("the load is not a rate"),
                NextLoads.of(curve, power, saturation));
    }

    /** The same findings with another latency on the y axis, which moves only the frontier and the power knee. */
    public Findings under(Latency other) {
        Answer<Latency> resolved = curve.resolve(other);
        Answer<Tradeoff> plane = Tradeoff.of(curve, other);
        PowerKnee best = powerKnee(plane, curve);
        return new Findings(
                curve,
                other,
                slos,
                resolved,
                plane,
                JudgedPoint.allOf(curve, resolved.value(), plane.value(), best),
                peak,
                wall,
                best,
                segmented,
                saturation,
                capacity,
                capacityEstimate,
                sustained,
                NextLoads.of(curve, best, saturation));
    }

    private static PowerKnee powerKnee(Answer<Tradeoff> tradeoff, Curve curve) {
        return tradeoff.value() == null ? PowerKnee.none(tradeoff.whyNot()) : PowerKnee.find(curve, tradeoff.value());
    }

    /** The latency to name in a report: the one in the data, or failing that the one asked for. */
    public Latency shownLatency() {
        return Objects.requireNonNullElse(latency.value(), askedLatency);
    }

    /** The points that can be drawn: those with a position at a finite latency. */
    public List<JudgedPoint> placedPoints() {
        return points.stream()
                .filter(point -> point.position() != null
                        && Double.isFinite(point.position().latencyMs()))
                .toList();
    }

    /** The highest latency worth drawing. In overload it grows with the point's length, and would flatten the rest. */
    public double topLatencyMs() {
        double highest = slowestMs(_ -> true);
        double sustained = slowestMs(point -> !point.isOverloaded());
        return sustained > 0 && highest > OFF_THE_CHART * sustained ? 2 * sustained : highest;
    }

    private double slowestMs(Predicate<OperatingPoint> which) {
        return placedPoints().stream()
                .filter(each -> which.test(each.point()))
                .mapToDouble(each -> each.placed().latencyMs())
                .max()
                .orElse(0);
    }

    /** Whether the sweep ended before it showed where the promises break. */
    public boolean isCapacityALowerBound() {
        return capacityEstimate == null
                && capacity.value() != null
                && capacity.value().atLeast();
    }

    /** The promises that the curve has a figure for, each naming that figure. */
    public List<Slo> slosInTheData() {
        return slos.stream()
                .flatMap(slo -> Stream.ofNullable(curve.resolve(slo.latency()).value())
                        .map(figure -> new Slo(figure, slo.limitMs())))
                .toList();
    }

    /** The promises about the very figure on the y axis, which a picture can show as lines. */
    public List<Slo> slosOnTheAxis() {
        return slosInTheData().stream()
                .filter(slo -> slo.latency().equals(shownLatency()))
                .toList();
    }

    /** How much of the peak throughput is left at a capacity. */
    public double shareOfPeak(Capacity kept) {
        return kept.throughput() / curve.peak().map(OperatingPoint::throughput).orElseThrow();
    }
}
