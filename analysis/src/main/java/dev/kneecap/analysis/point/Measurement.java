package dev.kneecap.analysis.point;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.stop.Ending;
import dev.kneecap.analysis.stop.Rule;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one point produced. Times are seconds from its start.
 *
 * @param startedAt the wall clock at its start; the epoch itself for a simulated point, which is then repeatable
 * @param requests how many ended with each status, in the whole point
 * @param samples the first few of them
 * @param errorCounts how often each error occurred
 */
public record Measurement(
        PointPlan plan,
        Origin origin,
        Instant startedAt,
        double windowStartSeconds,
        double windowEndSeconds,
        double seconds,
        Metrics metrics,
        Set<Caveat> caveats,
        Ending ending,
        ServerStats server,
        Map<Status, Integer> requests,
        List<RequestRecord> samples,
        Map<String, Integer> errorCounts) {

    /** A point whose figures were worked out, with no requests behind them. */
    public static Measurement ofFigures(PointPlan plan, Origin origin, Metrics metrics, Set<Caveat> caveats) {
        return new Measurement(
                plan,
                origin,
                Instant.EPOCH,
                0,
                0,
                0,
                metrics,
                caveats,
                Ending.NATURAL,
                ServerStats.UNKNOWN,
                Map.of(),
                List.of(),
                Map.of());
    }

    public int requests(Status status) {
        return requests.getOrDefault(status, 0);
    }

    /** Whether it belongs on a curve: one that was interrupted, or that ran out of tokens, is only a fragment. */
    public boolean isUsable() {
        return !ending.interrupted() && !ending.wasCausedBy(Rule.MaxTokens.class);
    }

    /** The share of the prompt tokens that came from the server's prefix cache, if that is known. */
    public @Nullable Double cachedShare() {
        Long cached = server.cachedTokens();
        Long prompt = server.promptTokens();
        return cached == null || prompt == null || prompt == 0
                ? metrics.usage().cachedShare()
                : Double.valueOf((double) cached / prompt);
    }

    public Axis axis() {
        return plan.setting() == null
                ? plan.load().axis()
                : new Axis(plan.setting().name());
    }

    public OperatingPoint operatingPoint() {
        return new OperatingPoint(
                plan.setting() == null ? plan.load().value() : plan.setting().value(),
                metrics.throughput(),
                metrics.servedRate(),
                metrics.latenciesMs(),
                metrics.unsupported(),
                caveats,
                throughputError(),
                server.preemptions(),
                metrics.latencyErrorsMs());
    }

    /**
     * A server that keeps up serves what happens to arrive, and the noise in that count is known. Batch means fall short
     * of it near the server's limit, where a queue smooths the batches but not their total.
     */
    private @Nullable Double throughputError() {
        Double measured = metrics.throughputError();
        double served = metrics.servedRate() * (windowEndSeconds - windowStartSeconds);
        if (measured == null || served <= 0 || !(plan.load() instanceof Load.Rate rate)) {
            return measured;
        }
        double noise = 1 / Math.sqrt(served * rate.arrivals().burstiness());
        boolean keptUp = caveats.isEmpty() || metrics.servedRate() > metrics.arrivalRate() * Math.exp(-2 * noise);
        return keptUp ? Math.max(measured, noise * metrics.throughput()) : measured;
    }
}
