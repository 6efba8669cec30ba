package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Tradeoff;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The best trade of throughput for latency: the measured point with the most power. It needs no threshold, but it
 * moves with the latency chosen.
 *
 * @param interpolated the top of the parabola through the knee and its neighbours, which is exact for M/M/1
 */
public record PowerKnee(
        KneeStatus status,
        String reason,
        @Nullable Position position,
        Place place,
        @Nullable Double interpolated,
        @Nullable Interval interval) {

    /** Power rises only while throughput outgrows about the load's square root; this allows twice that far. */
    private static final double REACH = 2;

    /** Where among the measured loads the knee lies. */
    public enum Place {
        LOWEST,
        INSIDE,
        HIGHEST,
        NOWHERE
    }

    /** Whether lower and higher loads were measured too. If not, the knee is only where the sweep ended. */
    public boolean bracketed() {
        return place == Place.INSIDE;
    }

    /** The status, with a knee at an end of the sweep counted as the bound that it is. */
    public KneeStatus bound() {
        return switch (place) {
            case LOWEST -> KneeStatus.AT_MOST;
            case HIGHEST -> KneeStatus.AT_LEAST;
            default -> status;
        };
    }

    public @Nullable Double knee() {
        return position == null ? null : position.load();
    }

    public static PowerKnee none(String reason) {
        return new PowerKnee(KneeStatus.NO_KNEE, reason, null, Place.NOWHERE, null, null);
    }

    public static PowerKnee find(Curve curve, Tradeoff tradeoff) {
        Comparator<Position> byPower = Comparator.comparingDouble(position -> Position.significant(position.power()));
        TreeMap<Double, Position> bestByLoad = tradeoff.positions().stream()
                .filter(position -> !position.point().hidesTheServer())
                .collect(Collectors.toMap(
                        Position::load, position -> position, BinaryOperator.maxBy(byPower), TreeMap::new));
        dropFlattered(bestByLoad.values(), curve);
        if (bestByLoad.size() < 2) {
            return none("fewer than two loads show the server's throughput and latency");
        }
        Position best = Collections.max(bestByLoad.values(), byPower);
        if (best.power() == 0) {
            return none("no load has both some throughput and a finite latency");
        }
        Map.Entry<Double, Position> below = bestByLoad.lowerEntry(best.load());
        Map.Entry<Double, Position> above = bestByLoad.higherEntry(best.load());
        if (below == null || above == null) {
            String reason = below == null
                    ? "power is highest at the lowest load, so the knee may lie below the sweep"
                    : "power is highest at the top load, so the knee may lie above the sweep";
            return new PowerKnee(KneeStatus.OK, reason, best, below == null ? Place.LOWEST : Place.HIGHEST, null, null);
        }
        List<Position> positions = List.copyOf(bestByLoad.values());
        double[] loads = reachableLoads(positions, new Overload(curve));
        int at = positions.indexOf(best);
        double top = PowerInterval.vertex(
                withinReach(loads, positions, at),
                positions.stream().mapToDouble(Position::power).toArray(),
                at);
        Interval interval = PowerInterval.of(positions, loads, tradeoff.latency(), curve.origin() == Origin.EXACT)
                .map(drawn -> new Interval(Math.min(drawn.low(), top), Math.max(drawn.high(), top)))
                .orElse(null);
        String reason = interval == null
                ? "power is highest here, but within noise of an end of the sweep"
                : "power rises to this load and falls after it";
        return new PowerKnee(KneeStatus.OK, reason, best, Place.INSIDE, top, interval);
    }

    /** A rate above all that were sustained, which ran too briefly for its queue to form, has more power than it would keep. */
    private static void dropFlattered(Collection<Position> positions, Curve curve) {
        List<Position> sustained = positions.stream()
                .filter(position -> position.point().caveats().isEmpty())
                .toList();
        positions.removeIf(position -> curve.hasOwnArrivals()
                && position.point().caveats().contains(Caveat.TOO_SHORT)
                && !sustained.isEmpty()
                && sustained.stream()
                        .allMatch(other -> other.load() < position.load() && other.power() < position.power()));
    }

    /** A far neighbour that gained little throughput says only that power fell somewhere before it, so it is drawn in. */
    private static double[] withinReach(double[] loads, List<Position> positions, int at) {
        Position best = positions.get(at);
        double gain = Math.max(1, positions.get(at + 1).throughput() / best.throughput());
        double[] near = loads.clone();
        near[at + 1] = best.load() > 0 ? Math.min(loads[at + 1], REACH * best.load() * gain * gain) : loads[at + 1];
        return near;
    }

    /** Power has collapsed by the rate that an overloaded point served, however much more it was offered. */
    private static double[] reachableLoads(List<Position> positions, Overload overload) {
        double[] loads = positions.stream().mapToDouble(Position::load).toArray();
        for (int i = 1; i < loads.length; i++) {
            OperatingPoint point = positions.get(i).point();
            if (overload.isBehind(point)) {
                loads[i] = Math.clamp(
                        Objects.requireNonNull(point.requestsPerSecond()), Math.nextUp(loads[i - 1]), loads[i]);
            }
        }
        return loads;
    }
}
