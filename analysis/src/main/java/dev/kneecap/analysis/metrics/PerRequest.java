package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.stats.BatchMeans;
import dev.kneecap.analysis.stats.CensoredSample;
import dev.kneecap.analysis.stats.Column;
import dev.kneecap.analysis.stats.Percentile;
import dev.kneecap.analysis.stats.Sample;
import dev.kneecap.analysis.stats.Summary;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/**
 * The quantities that each request has one value of. Latencies run from when a request was due, not from when it was
 * sent. The work goes a quantity at a time, so that only one derived column is in memory.
 */
final class PerRequest {
    private static final Column EQUAL_WEIGHTS = Column.constant(1);
    private static final double MS_PER_SECOND = 1000;
    private static final int REMEMBERED_SAMPLES = 4;

    private final RequestLog log;
    private final Population population;
    private final Map<Quantity, Map<View, Summary>> summaries;
    private final Map<Latency, Double> latenciesMs = new HashMap<>();
    private final Map<Latency, Double> errorsMs = new HashMap<>();
    private final Map<Sample, BatchMeans> batchMeans = new HashMap<>();
    private final Set<Latency> unsupported = new HashSet<>();
    /** Samples often coincide: the total view and the successful one, or a queue's TTFT and its latency. */
    private final Deque<Sample> recent = new ArrayDeque<>();

    PerRequest(RequestLog log, Population population, Map<Quantity, Map<View, Summary>> summaries) {
        this.log = log;
        this.population = population;
        this.summaries = summaries;
        addWaits();
        addPace();
        addCounts();
    }

    Map<Latency, Double> latenciesMs() {
        return latenciesMs;
    }

    Map<Latency, Double> errorsMs() {
        return errorsMs;
    }

    Set<Latency> unsupported() {
        return unsupported;
    }

    private void addWaits() {
        Column due = log.column(Field.DUE_SECONDS);
        Column latency = log.column(Field.END_SECONDS).minus(due);
        add(Quantity.REQUEST_LATENCY, latency, EQUAL_WEIGHTS, mask -> population.ids(mask & ~Population.INCOMPLETE), 1);
        addToCurve(
                Latency.Metric.E2E,
                sample(latency, EQUAL_WEIGHTS, population.ids(Population.SUCCESSFUL)),
                agesWhenCutOff(_ -> true));

        Column firstToken = log.column(Field.FIRST_TOKEN_SECONDS);
        Column ttft = firstToken.matches(log.column(Field.END_SECONDS)) ? latency : firstToken.minus(due);
        add(Quantity.TIME_TO_FIRST_TOKEN_MS, ttft, EQUAL_WEIGHTS, population::idsForFirstToken, MS_PER_SECOND);
        addToCurve(
                Latency.Metric.TTFT,
                sample(ttft, EQUAL_WEIGHTS, population.idsForFirstToken(Population.NOT_FAILED)),
                agesWhenCutOff(id -> Double.isNaN(ttft.get(id))));
        Column toContent = ttft.plus(log.column(Field.REASONING_SECONDS));
        add(
                Quantity.TIME_TO_FIRST_OUTPUT_TOKEN_MS,
                toContent,
                EQUAL_WEIGHTS,
                population::idsForFirstToken,
                MS_PER_SECOND);
        Column tokens = log.column(Field.OUTPUT_TOKENS);
        Column perToken = ttft.plus(log.column(Field.STREAM_SECONDS)).per(tokens);
        add(Quantity.TIME_PER_OUTPUT_TOKEN_MS, perToken, tokens, population::ids, MS_PER_SECOND);
    }

    private void addPace() {
        Column tokens = log.column(Field.OUTPUT_TOKENS);
        Column chunks = tokens.minus(log.column(Field.SURPLUS_TOKENS));
        Column laterChunks = chunks.minus(EQUAL_WEIGHTS);
        Column laterTokens = tokens.minus(log.column(Field.FIRST_CHUNK_TOKENS));
        // A reply that came in one piece has no pace, however many tokens it holds.
        Column tpot = log.column(Field.STREAM_SECONDS).per(laterTokens).onlyWherePositive(laterChunks);
        add(Quantity.INTER_TOKEN_LATENCY_MS, tpot, laterTokens, population::ids, MS_PER_SECOND);
        addToCurve(
                Latency.Metric.TPOT, sample(tpot, laterTokens, population.ids(Population.NOT_FAILED)), new double[0]);

        Column stall = log.column(Field.STALL_SECONDS);
        add(Quantity.STALL_MS, stall, EQUAL_WEIGHTS, population::ids, MS_PER_SECOND);
        addToCurve(
                Latency.Metric.STALL,
                sample(stall, EQUAL_WEIGHTS, population.ids(Population.NOT_FAILED)),
                new double[0]);

        add(Quantity.OUTPUT_TOKENS_PER_ITERATION, tokens.per(chunks), chunks, population::ids, 1);
        add(Quantity.ITER_TOKENS_PER_ITERATION, laterTokens.per(laterChunks), laterChunks, population::ids, 1);
        addCount(Quantity.REQUEST_STREAMING_ITERATIONS_COUNT, chunks);
    }

    private void addCounts() {
        addCount(Quantity.OUTPUT_TOKEN_COUNT, log.column(Field.OUTPUT_TOKENS));
        addCount(Quantity.PROMPT_TOKEN_COUNT, log.column(Field.PROMPT_TOKENS));
        addCount(Quantity.TOTAL_TOKEN_COUNT, log.column(Field.PROMPT_TOKENS).plus(log.column(Field.OUTPUT_TOKENS)));
        addCount(Quantity.OUTPUT_WORD_COUNT, log.column(Field.WORDS));
        addCount(Quantity.OUTPUT_CHARACTER_COUNT, log.column(Field.CHARACTERS));
    }

    private void addCount(Quantity quantity, Column counts) {
        add(quantity, counts, EQUAL_WEIGHTS, population::ids, 1);
    }

    private void add(Quantity quantity, Column values, Column weights, IntFunction<int[]> idsByMask, double scale) {
        summaries.put(
                quantity,
                View.each(view -> sample(values, weights, idsByMask.apply(view.mask()))
                        .summary()
                        .times(scale)));
    }

    private Sample sample(Column values, Column weights, int[] ids) {
        for (Sample sample : recent) {
            if (sample.isOf(values, weights, ids)) {
                return sample;
            }
        }
        var sample = new Sample(values, weights, ids);
        if (sample.observations() > 0) {
            if (recent.size() == REMEMBERED_SAMPLES) {
                recent.removeLast();
            }
            recent.addFirst(sample);
        }
        return sample;
    }

    private double[] agesWhenCutOff(IntPredicate stillWaiting) {
        return Arrays.stream(population.ids(Population.INCOMPLETE))
                .filter(stillWaiting)
                .mapToDouble(id -> log.get(Field.END_SECONDS, id) - log.get(Field.DUE_SECONDS, id))
                .toArray();
    }

    private void addErrors(Latency.Metric metric, Sample observed) {
        List<Latency.Statistic> percentiles = Arrays.stream(Latency.Statistic.values())
                .filter(Latency.Statistic::isPercentile)
                .toList();
        batchMeans.keySet().retainAll(recent);
        BatchMeans batches = batchMeans.computeIfAbsent(
                observed,
                _ -> new BatchMeans(
                        observed,
                        percentiles.stream()
                                .mapToDouble(Latency.Statistic::quantile)
                                .toArray()));
        if (batches.isKnown()) {
            errorsMs.put(new Latency(metric, Latency.Statistic.MEAN), MS_PER_SECOND * batches.errorOfMean());
            percentiles.forEach(each ->
                    errorsMs.put(new Latency(metric, each), MS_PER_SECOND * batches.errorOfQuantile(each.quantile())));
        }
    }

    private void addToCurve(Latency.Metric metric, Sample observed, double[] agesWhenCutOff) {
        var sample = new CensoredSample(observed, population.ids(Population.ERRORED).length, agesWhenCutOff);
        if (sample.isEmpty()) {
            return;
        }
        latenciesMs.put(new Latency(metric, Latency.Statistic.MEAN), MS_PER_SECOND * sample.mean());
        addErrors(metric, observed);
        for (Latency.Statistic statistic : Latency.Statistic.values()) {
            if (statistic.isPercentile()) {
                var latency = new Latency(metric, statistic);
                latenciesMs.put(latency, MS_PER_SECOND * sample.quantile(statistic.quantile()));
                if (!Percentile.isSupported(statistic.quantile(), sample.observations())) {
                    unsupported.add(latency);
                }
            }
        }
    }
}
