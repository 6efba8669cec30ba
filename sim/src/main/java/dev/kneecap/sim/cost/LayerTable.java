package dev.kneecap.sim.cost;

import dev.kneecap.analysis.BadInputException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * The time of one decoder layer, from timings at some batch sizes and contexts.
 *
 * <p>The products depend on the batch alone, and attention on the total of the contexts. So the time is a figure for
 * the batch, joined by straight lines between those that were timed, plus one slope times that total. For any batch it
 * is a straight line in context, as {@link StepCost} requires.
 */
public final class LayerTable {
    /** One decode step of {@code batch} sequences that each have {@code context} tokens. */
    public record Timing(int batch, int context, double seconds) {
        double tokens() {
            return (double) batch * context;
        }
    }

    private final int[] batches;
    private final double[] batchSeconds;
    private final double secondsPerContextToken;

    public LayerTable(List<Timing> timings) {
        BadInputException.require(
                isEnough(timings),
                "a cost table needs the layer at two batch sizes or more, and one of them at two contexts");
        Map<Integer, List<Timing>> byBatch =
                timings.stream().collect(Collectors.groupingBy(Timing::batch, TreeMap::new, Collectors.toList()));
        secondsPerContextToken = slope(byBatch.values());
        batches = byBatch.keySet().stream().mapToInt(batch -> batch).toArray();
        batchSeconds = byBatch.values().stream()
                .mapToDouble(same -> mean(same, Timing::seconds) - secondsPerContextToken * mean(same, Timing::tokens))
                .toArray();
        BadInputException.require(
                secondsPerContextToken > 0 && Arrays.stream(batchSeconds).allMatch(seconds -> seconds > 0),
                "noise hides the cost of context in these timings; time contexts that are further apart");
    }

    public static boolean isEnough(List<Timing> timings) {
        long batches = timings.stream().map(Timing::batch).distinct().count();
        return batches >= 2
                && timings.stream()
                                .map(each -> List.of(each.batch, each.context))
                                .distinct()
                                .count()
                        > batches;
    }

    /** Least squares, with one slope and an intercept for each batch. */
    private static double slope(Collection<List<Timing>> byBatch) {
        double covariance = 0;
        double variance = 0;
        for (List<Timing> same : byBatch) {
            double centre = mean(same, Timing::tokens);
            for (Timing timing : same) {
                covariance += (timing.tokens() - centre) * timing.seconds();
                variance += (timing.tokens() - centre) * (timing.tokens() - centre);
            }
        }
        return covariance / variance;
    }

    private static double mean(List<Timing> timings, ToDoubleFunction<Timing> figure) {
        return timings.stream().collect(Collectors.averagingDouble(figure));
    }

    /** The time of everything but attention. Beyond the largest batch, it grows in proportion. */
    public double batchSeconds(int batch) {
        int found = Arrays.binarySearch(batches, batch);
        int above = found >= 0 ? found : -found - 1;
        if (above == 0) {
            return batch == 0 ? 0 : batchSeconds[0];
        }
        if (above == batches.length) {
            return batchSeconds[above - 1] * batch / largestBatch();
        }
        double share = (double) (batch - batches[above - 1]) / (batches[above] - batches[above - 1]);
        return batchSeconds[above - 1] + share * (batchSeconds[above] - batchSeconds[above - 1]);
    }

    public double secondsPerContextToken() {
        return secondsPerContextToken;
    }

    public int largestBatch() {
        return batches[batches.length - 1];
    }
}
