package dev.kneecap.formats.run;

import dev.kneecap.analysis.metrics.Goodput;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.Usage;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.stats.Percentile;
import dev.kneecap.analysis.stats.Summary;
import dev.kneecap.formats.out.JsonValues;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A benchmark's {@code metrics}. */
final class MetricsJson {
    private MetricsJson() {}

    static ObjectNode of(Metrics metrics) {
        ObjectNode node = JsonValues.object();
        node.set("request_totals", byView(view -> node.numberNode(metrics.requests(view))));
        for (Quantity quantity : Quantity.values()) {
            ObjectNode summaries = byView(view -> summary(metrics.summary(quantity, view)));
            switch (quantity) {
                case OUTPUT_WORD_COUNT ->
                    node.withObjectProperty("text").putObject("words").set("output", summaries);
                case OUTPUT_CHARACTER_COUNT ->
                    node.withObjectProperty("text").putObject("characters").set("output", summaries);
                default -> node.set(quantity.key(), summaries);
            }
        }
        node.set("goodput", goodput(metrics.goodput()));
        Usage usage = metrics.usage();
        node.putObject("usage")
                .put("tokens", usage.tokens())
                .put("estimated_requests", usage.estimatedRequests())
                .put("short_replies", usage.shortReplies())
                .put("prompt_drift_tokens", usage.promptDriftTokens())
                .put("cached_token_share", usage.cachedShare());
        return node;
    }

    static @Nullable ObjectNode goodput(@Nullable Goodput goodput) {
        return goodput == null
                ? null
                : JsonValues.object()
                        .put("attainment", goodput.attainment())
                        .put("requests_per_second", goodput.requestsPerSecond())
                        .put("output_tokens_per_second", goodput.tokensPerSecond());
    }

    private static ObjectNode byView(Function<View, JsonNode> figure) {
        ObjectNode node = JsonValues.object();
        for (View view : View.values()) {
            node.set(view.key(), figure.apply(view));
        }
        return node;
    }

    /** An empty summary has zeros, which GuideLLM's readers require; a figure that theory does not give is null. */
    private static ObjectNode summary(Summary summary) {
        DoubleFunction<JsonNode> figure = value -> JsonValues.number(summary.isEmpty() ? 0 : value);
        ObjectNode node = JsonValues.object()
                .set("mean", figure.apply(summary.mean()))
                .set("median", figure.apply(summary.percentile(Percentile.P50)))
                .set("mode", figure.apply(summary.mode()))
                .set("variance", figure.apply(summary.variance()))
                .set("std_dev", figure.apply(Math.sqrt(summary.variance())))
                .set("min", figure.apply(summary.min()))
                .set("max", figure.apply(summary.max()))
                .put("count", Math.round(summary.weight()))
                .set("total_sum", figure.apply(summary.mean() * summary.weight()));
        ObjectNode percentiles = node.putObject("percentiles");
        for (Percentile percentile : Percentile.values()) {
            percentiles.set(percentile.key(), figure.apply(summary.percentile(percentile)));
            if (summary.observations() > 0 && !Percentile.isSupported(percentile.quantile(), summary.observations())) {
                node.withArrayProperty("unsupported_percentiles").add(percentile.key());
            }
        }
        return node;
    }
}
