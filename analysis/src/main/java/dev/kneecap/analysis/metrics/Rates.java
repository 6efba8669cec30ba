package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.log.Window;
import dev.kneecap.analysis.stats.Column;
import dev.kneecap.analysis.stats.Sample;
import dev.kneecap.analysis.stats.Summary;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.util.MathArrays;

/**
 * What arrived inside the window, over the window's length. The means are exact. The spread of a rate is that of its
 * values in equal slices of the window, with a reply's tokens spread evenly from its first to its last.
 */
final class Rates {
    private static final int SLICES = 20;
    private static final int USUAL_SAMPLE = 1000;

    private final RequestLog log;
    private final Window window;
    private final double slicesPerSecond;
    private final double usualTokens;
    private final Map<Integer, Flow> flowByMask = new HashMap<>();

    /** What the requests of one status brought, slice by slice. */
    private static final class Flow {
        final double[] ends = new double[SLICES];
        final double[] promptTokens = new double[SLICES];
        final double[] outputTokens = new double[SLICES];
        double exactOutputTokens;
        double requestShares;
    }

    Rates(RequestLog log, Window window, Population population) {
        this.log = log;
        this.window = window;
        slicesPerSecond = window.seconds() > 0 ? SLICES / window.seconds() : 0;
        usualTokens = Arrays.stream(population.ids(Population.mask(Status.SUCCESSFUL)))
                .limit(USUAL_SAMPLE)
                .mapToDouble(id -> log.get(Field.OUTPUT_TOKENS, id))
                .average()
                .orElse(0);
        for (Status status : Status.values()) {
            int mask = Population.mask(status);
            flowByMask.put(mask, flow(population.ids(mask), status));
        }
    }

    private Flow flow(int[] ids, Status status) {
        Column firstToken = log.column(Field.FIRST_TOKEN_SECONDS);
        Column end = log.column(Field.END_SECONDS);
        Column stream = log.column(Field.STREAM_SECONDS);
        Column prompt = log.column(Field.PROMPT_TOKENS);
        Column output = log.column(Field.OUTPUT_TOKENS);
        var flow = new Flow();
        for (int id : ids) {
            double first = firstToken.get(id);
            double tokens = output.get(id);
            boolean endsInside = end.get(id) <= window.endSeconds();
            boolean startsInside = window.contains(first);
            if (endsInside) {
                flow.ends[slice(end.get(id))]++;
            }
            if (startsInside) {
                flow.promptTokens[slice(first)] += prompt.get(id);
            }
            if (startsInside && endsInside && status == Status.SUCCESSFUL) {
                flow.exactOutputTokens += tokens;
                flow.requestShares++;
            } else if (tokens > 0) {
                double inside = tokensInside(id, endsInside);
                double whole = status == Status.SUCCESSFUL ? tokens : expectedTokens(id, tokens);
                flow.exactOutputTokens += inside;
                flow.requestShares += whole > 0 ? inside / whole : 0;
            }
            if (stream.get(id) > 0) {
                spread(flow.outputTokens, tokens, first, stream.get(id));
            } else if (startsInside) {
                flow.outputTokens[slice(first)] += tokens;
            }
        }
        return flow;
    }

    /** A reply of no stated length is taken to be as long as those that ended. */
    private double expectedTokens(int id, double tokensSoFar) {
        double asked = log.get(Field.ASKED_OUTPUT_TOKENS, id);
        return asked > 0 || usualTokens == 0 ? asked : Math.max(tokensSoFar, usualTokens);
    }

    private double tokensInside(int id, boolean endsInside) {
        double tokens = log.get(Field.OUTPUT_TOKENS, id);
        double chunks = tokens - log.get(Field.SURPLUS_TOKENS, id);
        double atEnd = endsInside ? chunks : window.chunksAtEnd().getOrDefault(id, 0);
        return chunks > 0 ? tokens * (atEnd - window.chunksAtStart().getOrDefault(id, 0)) / chunks : 0;
    }

    private int slice(double seconds) {
        return Math.min((int) ((seconds - window.startSeconds()) * slicesPerSecond), SLICES - 1);
    }

    private void spread(double[] slices, double tokens, double firstSeconds, double streamSeconds) {
        double from = (firstSeconds - window.startSeconds()) * slicesPerSecond;
        double width = streamSeconds * slicesPerSecond;
        for (int slice = Math.max(0, (int) from); slice < SLICES && slice < from + width; slice++) {
            slices[slice] += tokens * (Math.min(from + width, slice + 1) - Math.max(from, slice)) / width;
        }
    }

    void addSummaries(Map<Quantity, Map<View, Summary>> summaries) {
        summaries.put(Quantity.REQUESTS_PER_SECOND, View.each(view -> summary(slices(view.mask(), flow -> flow.ends))));
        summaries.put(Quantity.PROMPT_TOKENS_PER_SECOND, View.each(view -> summary(promptSlices(view.mask()))));
        summaries.put(Quantity.OUTPUT_TOKENS_PER_SECOND, View.each(view -> summary(outputSlices(view.mask()))));
        summaries.put(
                Quantity.TOKENS_PER_SECOND,
                View.each(view -> summary(MathArrays.ebeAdd(promptSlices(view.mask()), outputSlices(view.mask())))));
    }

    double throughput() {
        return total(Population.NOT_FAILED, flow -> flow.exactOutputTokens) * slicesPerSecond / SLICES;
    }

    double servedRate() {
        return total(Population.NOT_FAILED, flow -> flow.requestShares) * slicesPerSecond / SLICES;
    }

    /** Batch means, two slices to a batch: the longer the batches, the less they depend on each other. */
    double throughputError() {
        double[] slices = outputSlices(Population.NOT_FAILED);
        double[] batches = new double[SLICES / 2];
        Arrays.setAll(batches, batch -> (slices[2 * batch] + slices[2 * batch + 1]) * slicesPerSecond / 2);
        return Math.sqrt(StatUtils.variance(batches) / batches.length);
    }

    private double[] promptSlices(int mask) {
        return slices(mask, flow -> flow.promptTokens);
    }

    /** Scaled to the exact count, which the even spread misses by a little at the window's edges. */
    private double[] outputSlices(int mask) {
        double[] slices = slices(mask, flow -> flow.outputTokens);
        double exact = total(mask, flow -> flow.exactOutputTokens);
        double spread = StatUtils.sum(slices);
        Arrays.setAll(slices, slice -> spread > 0 ? slices[slice] * exact / spread : exact / SLICES);
        return slices;
    }

    private double[] slices(int mask, Function<Flow, double[]> series) {
        return flows(mask).map(series).reduce(new double[SLICES], MathArrays::ebeAdd);
    }

    private double total(int mask, ToDoubleFunction<Flow> figure) {
        return flows(mask).mapToDouble(figure).sum();
    }

    private Stream<Flow> flows(int mask) {
        return flowByMask.entrySet().stream()
                .filter(entry -> (entry.getKey() & mask) != 0)
                .map(Map.Entry::getValue);
    }

    private Summary summary(double[] slices) {
        return slicesPerSecond == 0 || StatUtils.sum(slices) == 0
                ? Summary.EMPTY
                : Sample.of(slices, Column.constant(1)).summary().times(slicesPerSecond);
    }
}
