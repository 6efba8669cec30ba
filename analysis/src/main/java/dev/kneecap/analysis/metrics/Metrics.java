package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Window;
import dev.kneecap.analysis.stats.Summary;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A point's figures, over the requests that overlap its window.
 *
 * @param throughput output tokens a second that arrived in the window, less those of requests that failed
 * @param throughputError its standard error, from batch means
 * @param servedRate requests a second, counting a request in part when part of its reply arrived in the window, so
 *     that long replies do not lower it
 * @param arrivalRate the requests a second that really came due in the window
 * @param latenciesMs the figures for curves and SLOs, in which failed and unfinished requests count
 * @param latencyErrorsMs their standard errors, from batch means
 * @param unsupported those of them that rest on too few requests
 */
public record Metrics(
        Map<View, Integer> requests,
        Map<Quantity, Map<View, Summary>> summaries,
        double throughput,
        @Nullable Double throughputError,
        double servedRate,
        double arrivalRate,
        Map<Latency, Double> latenciesMs,
        Map<Latency, Double> latencyErrorsMs,
        Set<Latency> unsupported,
        Usage usage,
        @Nullable Goodput goodput) {

    public static Metrics of(RequestLog log, Window window, List<Slo> slos) {
        var population = new Population(log, window);
        var summaries = new EnumMap<Quantity, Map<View, Summary>>(Quantity.class);
        var perRequest = new PerRequest(log, population, summaries);
        var rates = new Rates(log, window, population);
        rates.addSummaries(summaries);
        summaries.put(Quantity.REQUEST_CONCURRENCY, Concurrency.summaries(log, window, population));
        return new Metrics(
                View.each(view -> population.ids(view.mask()).length),
                summaries,
                rates.throughput(),
                rates.throughputError(),
                rates.servedRate(),
                window.seconds() > 0 ? window.count(log, Field.DUE_SECONDS) / window.seconds() : 0,
                perRequest.latenciesMs(),
                perRequest.errorsMs(),
                perRequest.unsupported(),
                Usage.of(log),
                Goodput.of(log, window, population, slos));
    }

    /** What theory knows of a server whose jobs are one token each: means, and no requests. */
    public static Metrics ofMeans(double jobsPerSecond, double latencySeconds) {
        var summaries = new EnumMap<Quantity, Map<View, Summary>>(Quantity.class);
        BiConsumer<Quantity, Double> add = (quantity, mean) -> summaries.put(
                quantity, Map.of(View.SUCCESSFUL, Summary.ofMean(mean), View.TOTAL, Summary.ofMean(mean)));
        double latencyMs = 1000 * latencySeconds;
        add.accept(Quantity.REQUESTS_PER_SECOND, jobsPerSecond);
        add.accept(Quantity.OUTPUT_TOKENS_PER_SECOND, jobsPerSecond);
        add.accept(Quantity.REQUEST_CONCURRENCY, jobsPerSecond * latencySeconds);
        add.accept(Quantity.REQUEST_LATENCY, latencySeconds);
        add.accept(Quantity.TIME_TO_FIRST_TOKEN_MS, latencyMs);
        var latenciesMs = Map.of(
                new Latency(Latency.Metric.TTFT, Latency.Statistic.MEAN), latencyMs,
                new Latency(Latency.Metric.E2E, Latency.Statistic.MEAN), latencyMs);
        return new Metrics(
                Map.of(),
                summaries,
                jobsPerSecond,
                null,
                jobsPerSecond,
                jobsPerSecond,
                latenciesMs,
                Map.of(),
                Set.of(),
                Usage.NONE,
                null);
    }

    /** The same figures, as if a measurement had found each to have this relative standard error. */
    public Metrics withNoise(double error) {
        Map<Latency, Double> errorsMs = new HashMap<>(latenciesMs);
        errorsMs.replaceAll((_, ms) -> error * ms);
        return new Metrics(
                requests,
                summaries,
                throughput,
                error * throughput,
                servedRate,
                arrivalRate,
                latenciesMs,
                errorsMs,
                unsupported,
                usage,
                goodput);
    }

    public int requests(View view) {
        return requests.getOrDefault(view, 0);
    }

    public Summary summary(Quantity quantity, View view) {
        return summaries.getOrDefault(quantity, Map.of()).getOrDefault(view, Summary.EMPTY);
    }
}
