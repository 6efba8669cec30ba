package dev.kneecap.engine.plan;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.engine.options.RunOptions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to plan for, written as on the command line. An empty list leaves its setting as {@code backend} states it, or
 * else searches the usual values.
 *
 * @param requests {@code --data} and {@code --seed}
 * @param latency the one to weigh against cost; null for that of the first SLO
 */
public record PlanOptions(
        String backend,
        RunOptions requests,
        double requestsPerSecond,
        double headroom,
        List<Slo> slos,
        @Nullable Latency latency,
        Map<String, Double> pricePerGpuHour,
        List<Integer> tp,
        List<Integer> maxNumSeqs,
        List<Integer> maxNumBatchedTokens) {
    public static final double DEFAULT_HEADROOM = 0.1;
}
