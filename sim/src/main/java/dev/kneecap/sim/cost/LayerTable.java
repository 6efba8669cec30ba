package dev.kneecap.sim.cost;

import dev.kneecap.analysis.BadInputException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * The time of one decoder layer, from timings at some batch sizes and contexts.
 *
 * <p>The products depend on the batch alone, and attention on the total of the contexts. So the time is a figure for
 * the batch, joined by straight lines between those that were timed, plus one slope times that total. For any batch it
 * is a straight line in context, as {@link StepCost} requires.
 */
public final class LayerTable {
    /**
     * One decode step of {@code batch} sequences that each have {@code context} tokens.
     *
     * @param error the standard error, as a share of the time
     */
    public record Timing(int batch, int context, double seconds, double error) {
        double tokens() {
            return (double) batch * context;
        }
    }

    private final List<Timing> timings;
    private final int[] batches;
    private final double[] batchSeconds;
    private final double secondsPerContextToken;

    public LayerTable(List<Timing> timings) {
        BadInputException.require(
                isEnough(timings),
                "a cost table needs the layer at two batch sizes or more, and one of them at two contexts");
        Map<Integer, List<Timing>> byBatch = byBatch(timings);
        this.timings = List.copyOf(timings);
        secondsPerContextToken = slope(byBatch.values(), Timing::seconds);
        batches = byBatch.keySet().stream().mapToInt(batch -> batch).toArray();
        batchSeconds = byBatch.values().stream()
                .mapToDouble(same -> fitted(same, Timing::seconds, secondsPerContextToken, 0))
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

    private static Map<Integer, List<Timing>> byBatch(List<Timing> timings) {
        return timings.stream().collect(Collectors.groupingBy(Timing::batch, TreeMap::new, Collectors.toList()));
    }

    private static double fitted(List<Timing> same, ToDoubleFunction<Timing> seconds, double slope, double tokens) {
        return mean(same, seconds) + slope * (tokens - mean(same, Timing::tokens));
    }

    /** Least squares, with one slope and an intercept for each batch. */
    private static double slope(Collection<List<Timing>> byBatch, ToDoubleFunction<Timing> seconds) {
        double covariance = 0;
        double variance = 0;
        for (List<Timing> same : byBatch) {
            double centre = mean(same, Timing::tokens);
            for (Timing timing : same) {
                covariance += (timing.tokens() - centre) * seconds.applyAsDouble(timing);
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

    /**
     * The standard error of a step's time at this context, as a share, for the batch where that is worst. The fit is
     * linear in the timings, so fitting one timing's error alone gives that timing's part.
     */
    public double error(double context) {
        // A few samples can agree by luck, so no timing is taken to be better known than the typical one.
        double typical =
                StatUtils.percentile(timings.stream().mapToDouble(Timing::error).toArray(), 50);
        Collection<List<Timing>> byBatch = byBatch(timings).values();
        double worst = 0;
        for (List<Timing> same : byBatch) {
            double tokens = same.getFirst().batch() * context;
            double variance = 0;
            for (Timing source : timings) {
                ToDoubleFunction<Timing> alone =
                        each -> each.equals(source) ? Math.max(each.error(), typical) * each.seconds() : 0;
                variance += Math.pow(fitted(same, alone, slope(byBatch, alone), tokens), 2);
            }
            worst = Math.max(
                    worst, Math.sqrt(variance) / fitted(same, Timing::seconds, secondsPerContextToken, tokens));
        }
        return Double.isNaN(worst) ? Double.POSITIVE_INFINITY : worst;
    }

    public String fingerprint() {
        return fingerprint(timings.stream().mapToDouble(Timing::seconds));
    }

    /** The same for the same times. */
    public static String fingerprint(DoubleStream seconds) {
        return Integer.toHexString(Arrays.hashCode(seconds.sorted().toArray()));
    }

    public double secondsPerContextToken() {
        return secondsPerContextToken;
    }

    public int largestBatch() {
        return batches[batches.length - 1];
    }
}
