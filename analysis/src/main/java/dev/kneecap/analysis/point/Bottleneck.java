package dev.kneecap.analysis.point;

import dev.kneecap.analysis.Keyed;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * What the server's own figures say holds it back.
 *
 * @param at the lowest load at which it shows
 */
public record Bottleneck(Kind kind, Measurement at) {
    private static final double FULL_POOL = 0.95;
    private static final double FULL_BATCH = 0.85;
    /** Less than this is only the wait for the step in flight to end. */
    private static final double MIN_WAITING = 0.5;

    private static final double MIN_WAITING_SHARE = 0.05;

    public enum Kind implements Keyed {
        /** Requests queue, or are preempted, for want of KV blocks. */
        KV_POOL,
        /** Requests queue because the batch is at its cap. */
        BATCH_SLOTS,
        /** Requests queue although there is room for them, so prompts arrive faster than they are computed. */
        PREFILL,
        /** Requests queue, and no larger batch was seen that would rule out a cap. */
        UNCLEAR,
        /** No queue lasts, even at the highest load; a larger batch only makes each step slower. */
        STEP_TIME
    }

    /** Empty if the server gave no figures. */
    public static Optional<Bottleneck> of(List<Measurement> measurements) {
        List<Measurement> points = measurements.stream()
                .filter(point -> point.isUsable()
                        && point.server().running() != null
                        && point.server().waiting() != null)
                .sorted(Comparator.comparingDouble(
                        point -> point.operatingPoint().load()))
                .toList();
        if (points.isEmpty()) {
            return Optional.empty();
        }
        // A setting relieves the queue as it rises, so what matters is what is left at the top.
        List<Measurement> candidates = points.getLast().axis().isServerSetting() ? List.of(points.getLast()) : points;
        return candidates.stream()
                .filter(point -> preempted(point.server())
                        || waiting(point).mean()
                                >= Math.max(
                                        MIN_WAITING,
                                        MIN_WAITING_SHARE * running(point).mean()))
                .findFirst()
                .map(point -> new Bottleneck(kind(point, points), point))
                .or(() -> Optional.of(new Bottleneck(Kind.STEP_TIME, points.getLast())));
    }

    private static Kind kind(Measurement point, List<Measurement> all) {
        ServerStats.Gauge pool = point.server().kvUsage();
        if (preempted(point.server()) || (pool != null && pool.max() >= FULL_POOL)) {
            return Kind.KV_POOL;
        }
        ServerStats.Gauge running = running(point);
        boolean neverExceeded = all.stream().allMatch(other -> running(other).max() <= running.max());
        boolean reachedAgain = all.stream()
                        .filter(other -> running(other).max() == running.max())
                        .count()
                > 1;
        if (neverExceeded && (reachedAgain || running.mean() >= FULL_BATCH * running.max())) {
            return Kind.BATCH_SLOTS;
        }
        return neverExceeded ? Kind.UNCLEAR : Kind.PREFILL;
    }

    private static boolean preempted(ServerStats stats) {
        return stats.preemptions() != null && stats.preemptions() > 0;
    }

    public static ServerStats.Gauge running(Measurement point) {
        return Objects.requireNonNull(point.server().running());
    }

    public static ServerStats.Gauge waiting(Measurement point) {
        return Objects.requireNonNull(point.server().waiting());
    }
}
