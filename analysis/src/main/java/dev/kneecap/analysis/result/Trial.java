package dev.kneecap.analysis.result;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.stats.Summary;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run at one load.
 *
 * @param lengths of the requests that succeeded
 * @param failed how many requests did not; null if the source does not count them
 * @param errors how often each error occurred
 */
public record Trial(
        OperatingPoint point, Lengths lengths, @Nullable Long failed, ServerStats server, Map<String, Integer> errors) {

    /** A run of which only the point is known. */
    public static Trial of(OperatingPoint point) {
        return new Trial(point, Lengths.UNKNOWN, null, ServerStats.UNKNOWN, Map.of());
    }

    public static Trial of(Measurement measured) {
        Metrics metrics = measured.metrics();
        return new Trial(
                measured.operatingPoint(),
                new Lengths(
                        mean(metrics, Quantity.PROMPT_TOKEN_COUNT),
                        mean(metrics, Quantity.OUTPUT_TOKEN_COUNT),
                        metrics.requests(View.SUCCESSFUL)),
                (long) metrics.requests(View.ERRORED),
                measured.server(),
                measured.errorCounts());
    }

    public double load() {
        return point.load();
    }

    public long succeeded() {
        return lengths.requests();
    }

    /** Of the requests that ended; null if none were counted. */
    public @Nullable Double failedShare() {
        return failed == null || failed + succeeded() == 0 ? null : (double) failed / (double) (failed + succeeded());
    }

    /** The same run, placed at another load or judged otherwise. */
    public Trial at(double load, Set<Caveat> caveats) {
        var moved = new OperatingPoint(
                load,
                point.throughput(),
                point.requestsPerSecond(),
                point.latenciesMs(),
                point.unsupported(),
                caveats,
                point.throughputError(),
                point.preemptions(),
                point.latencyErrorsMs());
        return new Trial(moved, lengths, failed, server, errors);
    }

    private static @Nullable Double mean(Metrics metrics, Quantity quantity) {
        Summary summary = metrics.summary(quantity, View.SUCCESSFUL);
        return summary.isEmpty() ? null : summary.mean();
    }
}
