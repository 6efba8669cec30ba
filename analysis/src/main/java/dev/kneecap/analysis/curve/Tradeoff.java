package dev.kneecap.analysis.curve;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A curve on the plane of achieved throughput against one latency. The knob is on neither axis, so the line may bend
 * backwards, and dominance is the only order among its points.
 *
 * @param latency the figure on the y axis, as the curve holds it
 * @param positions the throttled points that have both figures, in order of load; never empty
 */
public record Tradeoff(Latency latency, List<Position> positions) {
    public static Answer<Tradeoff> of(Curve curve, Latency asked) {
        Answer<Latency> resolved = curve.resolve(asked);
        Latency latency = resolved.value();
        if (latency == null) {
            return Answer.none(resolved.whyNot());
        }
        List<Position> positions = new ArrayList<>();
        for (OperatingPoint point : curve.throttled()) {
            Double throughput = point.throughput();
            Double latencyMs = point.latenciesMs().get(latency);
            // No request takes no time: a zero stands for a missing figure, and would have infinite power.
            if (throughput != null && latencyMs != null && latencyMs > 0) {
                positions.add(new Position(point, throughput, latencyMs));
            }
        }
        return positions.isEmpty()
                ? Answer.none("no point at a finite load has both a throughput and " + latency.key())
                : Answer.of(new Tradeoff(latency, List.copyOf(positions)));
    }

    /** The point at the least load that dominates this one. Repeats of a load differ only by noise. */
    public Optional<Position> dominatorOf(Position position) {
        return positions.stream()
                .filter(other -> other.load() != position.load() && other.dominates(position))
                .findFirst();
    }

    /** The points that nothing dominates. */
    public List<Position> frontier() {
        return positions.stream()
                .filter(position -> dominatorOf(position).isEmpty())
                .toList();
    }

    /** The steps from each load to the next. */
    public List<Segment> segments() {
        return IntStream.range(1, positions.size())
                .filter(i -> positions.get(i - 1).load() != positions.get(i).load())
                .mapToObj(i -> new Segment(positions.get(i - 1), positions.get(i)))
                .toList();
    }

    /** Whether two curves may share a picture: a mean beside a median, or TTFT beside TPOT, would mislead. */
    public boolean hasSameAxesAs(Tradeoff other) {
        return latency.equals(other.latency);
    }
}
