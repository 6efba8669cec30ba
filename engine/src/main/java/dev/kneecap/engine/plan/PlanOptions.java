package dev.kneecap.engine.plan;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.engine.options.RunOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to plan for, written as on the command line. An empty list leaves its setting as it is, unless prices ask for a
 * search.
 *
 * @param report a run of the server to plan for, to which the simulator is fitted unless it was simulated; it supplies the requests and
 *     the SLOs, unless others are given
 * @param requests {@code --data} and {@code --seed}
 * @param demand requests a second or, as in {@code 10x}, a multiple of what one replica holds
 * @param latency the one to weigh against cost; null for that of the first SLO
 * @param pricePerGpuHour empty to count replicas of the server as it is
 */
public record PlanOptions(
        @Nullable Path report,
        String backend,
        RunOptions requests,
        String demand,
        double headroom,
        List<Slo> slos,
        @Nullable Latency latency,
        Map<String, Double> pricePerGpuHour,
        List<Integer> tp,
        List<Integer> maxNumSeqs,
        List<Integer> maxNumBatchedTokens) {
    public static final double DEFAULT_HEADROOM = 0.1;
}
