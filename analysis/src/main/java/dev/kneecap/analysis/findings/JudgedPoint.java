package dev.kneecap.analysis.findings;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Segment;
import dev.kneecap.analysis.curve.Tradeoff;
import dev.kneecap.analysis.knee.PowerKnee;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One point of a curve, with what was found about it.
 *
 * @param latencyMs the figure on the y axis
 * @param position null for an unthrottled point, and for one that lacks a figure
 * @param step the segment that led here
 */
public record JudgedPoint(
        OperatingPoint point,
        @Nullable Double latencyMs,
        @Nullable Position position,
        @Nullable Position dominatedBy,
        @Nullable Segment step,
        List<Verdict> verdicts) {

    public @Nullable Double power() {
        return position == null ? null : position.power();
    }

    /** The position of a point that is known to have one. */
    public Position placed() {
        return Objects.requireNonNull(position);
    }

    /** Such as {@code frontier+knee}. */
    public String verdict() {
        return verdicts.stream().map(Verdict::key).collect(Collectors.joining("+"));
    }

    static List<JudgedPoint> allOf(
            Curve curve, @Nullable Latency latency, @Nullable Tradeoff tradeoff, PowerKnee power) {
        Deque<Position> toPlace = new ArrayDeque<>(tradeoff == null ? List.of() : tradeoff.positions());
        Map<Position, Segment> stepTo = new HashMap<>();
        if (tradeoff != null) {
            tradeoff.segments().forEach(segment -> stepTo.put(segment.to(), segment));
        }
        OperatingPoint peak = curve.peak().orElse(null);
        List<JudgedPoint> judged = new ArrayList<>();
        for (OperatingPoint point : curve.points()) {
            List<Verdict> verdicts = new ArrayList<>();
            Position position = null;
            Position dominator = null;
            if (tradeoff != null
                    && !toPlace.isEmpty()
                    && toPlace.getFirst().point().equals(point)) {
                position = toPlace.removeFirst();
                dominator = tradeoff.dominatorOf(position).orElse(null);
                verdicts.add(dominator == null ? Verdict.FRONTIER : Verdict.DOMINATED);
                if (position.equals(power.position())) {
                    verdicts.add(Verdict.KNEE);
                }
            } else if (point.isUnthrottled()) {
                verdicts.add(Verdict.UNTHROTTLED);
            }
            if (point.equals(peak)) {
                verdicts.add(Verdict.PEAK);
            }
            Double latencyMs = latency == null ? null : point.latenciesMs().get(latency);
            judged.add(new JudgedPoint(
                    point, latencyMs, position, dominator, stepTo.remove(position), List.copyOf(verdicts)));
        }
        return List.copyOf(judged);
    }
}
