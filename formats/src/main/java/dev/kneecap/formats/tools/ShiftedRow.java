package dev.kneecap.formats.tools;

import dev.kneecap.formats.out.JsonValues;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds the metrics in a CSV row of GuideLLM 0.4 to 0.6 that does not line up with its header. Those versions write a
 * summary for each status whose figures are not all zero, and take the header from the first row alone. The order of
 * the metrics is fixed, though, and the successful requests' means obey sums that show which summaries are theirs.
 */
final class ShiftedRow {
    /** For sums that hold to the last digit, unless a spreadsheet rounded them. */
    private static final double EXACT = 0.002;
    /** For a rate against a count over the duration, which the window's edges blur. */
    private static final double ROUGH = 0.35;

    private final List<ObjectNode> blocks;
    private final JsonNode totals;
    private final double servedRate;
    /** The most summaries that one metric can have. */
    private final int statuses;

    /** @param blocks the row's summaries, from that of request latency on */
    ShiftedRow(List<ObjectNode> blocks, JsonNode totals, double seconds) {
        this.blocks = blocks;
        this.totals = totals;
        servedRate = Values.orZero(totals, "successful") / seconds;
        statuses = 1
                + (int) Stream.of("incomplete", "errored")
                        .filter(status -> Values.orZero(totals, status) > 0)
                        .count();
    }

    /** Three metrics in a row, by the places of their first summaries. */
    private record Three(int first, int second, int third) {}

    /** Empty unless every sum holds. */
    Optional<ObjectNode> metrics() {
        // Before the token counts come: latency, iterations, TTFT, TPOT, ITL, request rate and concurrency.
        return threes(0, 7)
                .filter(tokens -> near(mean(tokens.first) + mean(tokens.second), mean(tokens.third), EXACT))
                .flatMap(tokens -> threes(0, 2)
                        .filter(times -> isTimes(times, mean(tokens.second)))
                        .flatMap(times -> metrics(times, tokens).stream()))
                .findFirst();
    }

    /** Its TPOT spreads the wait for the first token over the whole reply. */
    private boolean isTimes(Three times, double tokens) {
        return near(mean(times.first) + mean(times.third) * (tokens - 1), mean(times.second) * tokens, EXACT)
                && near(mean(times.second) * tokens, 1000 * mean(0), ROUGH);
    }

    private Optional<ObjectNode> metrics(Three times, Three tokens) {
        Optional<Integer> served = after(times.third, 1)
                .filter(at -> near(mean(at), servedRate, ROUGH)
                        && at + 2 <= tokens.first
                        && tokens.first <= at + 2 * statuses)
                .min(Comparator.comparingDouble(at -> Math.abs(mean(at) - servedRate)));
        Optional<Three> rates = threes(tokens.third, 1)
                .filter(each -> misfit(each, tokens) < ROUGH)
                .min(Comparator.comparingDouble(each -> misfit(each, tokens)));
        if (served.isEmpty() || rates.isEmpty()) {
            return Optional.empty();
        }
        ObjectNode metrics = JsonValues.object();
        Map.of(
                        "request_latency", 0,
                        "time_to_first_token_ms", times.first,
                        "inter_token_latency_ms", times.third,
                        "requests_per_second", served.get(),
                        "prompt_token_count", tokens.first,
                        "output_token_count", tokens.second,
                        "output_tokens_per_second", rates.get().second)
                .forEach((metric, at) -> metrics.putObject(metric).set("successful", blocks.get(at)));
        if (Values.orZero(totals, "incomplete") > 0
                && tokens.third - tokens.second > 1
                && near(mean(tokens.first + 1) + mean(tokens.second + 1), mean(tokens.third + 1), EXACT)) {
            metrics.withObjectProperty("output_token_count").set("incomplete", blocks.get(tokens.second + 1));
        }
        return Optional.of(metrics);
    }

    /** How far three token rates are from the mean lengths times the request rate. */
    private double misfit(Three rates, Three tokens) {
        return (Math.abs(Math.log(mean(rates.first) / (servedRate * mean(tokens.first))))
                        + Math.abs(Math.log(mean(rates.second) / (servedRate * mean(tokens.second))))
                        + Math.abs(Math.log(mean(rates.third) / (servedRate * mean(tokens.third)))))
                / 3;
    }

    /** Every way to place three metrics, the first of which comes this many metrics after the one at {@code from}. */
    private Stream<Three> threes(int from, int metricsOn) {
        return after(from, metricsOn)
                .flatMap(first -> after(first, 1)
                        .flatMap(second -> after(second, 1).map(third -> new Three(first, second, third))));
    }

    private Stream<Integer> after(int from, int metricsOn) {
        return IntStream.rangeClosed(from + metricsOn, from + metricsOn * statuses)
                .boxed();
    }

    private double mean(int block) {
        return block < blocks.size() ? Values.orZero(blocks.get(block), "mean") : Double.NaN;
    }

    private static boolean near(double one, double other, double tolerance) {
        return Math.abs(Math.log(one / other)) <= tolerance;
    }
}
