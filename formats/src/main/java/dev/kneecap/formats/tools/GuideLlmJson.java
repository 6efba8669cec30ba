package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.formats.table.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** GuideLLM's reports from version 0.2 on, and Benchmark Runner's point files, which have the same layout. */
public final class GuideLlmJson {
    static final String TOOL = "GuideLLM";

    private static final Set<String> OPEN_LOOPS = Set.of("constant", "poisson");

    private GuideLlmJson() {}

    public static boolean recognises(JsonNode report) {
        return report.at("/benchmarks/0/metrics").has("requests_per_second");
    }

    public static List<ToolRun> read(JsonNode report, Consumer<String> notes) {
        List<JsonNode> benchmarks = report.path("benchmarks").valueStream().toList();
        Set<String> kinds = benchmarks.stream().map(GuideLlmJson::kind).collect(Collectors.toSet());
        boolean hasRates = kinds.stream().anyMatch(OPEN_LOOPS::contains);
        List<ToolRun> runs = new ArrayList<>();
        for (int i = 0; i < benchmarks.size(); i++) {
            JsonNode benchmark = benchmarks.get(i);
            if (hasRates && kind(benchmark).equals("synchronous")) {
                notes.accept(
                        "the synchronous point is not on the curve: having no queue, it would outshine every rate");
            } else {
                runs.add(BadInputException.at("benchmark " + (i + 1), () -> run(report, benchmark, hasRates, notes)));
            }
        }
        return runs;
    }

    private static JsonNode strategy(JsonNode benchmark) {
        return Values.first(benchmark, "/config/strategy", "/args/strategy");
    }

    private static String kind(JsonNode benchmark) {
        return Values.text(strategy(benchmark).path("type_"));
    }

    private static ToolRun run(JsonNode report, JsonNode benchmark, boolean hasRates, Consumer<String> notes) {
        var run = new RunBuilder(TOOL, notes);
        describe(report, benchmark, run);
        JsonNode strategy = strategy(benchmark);
        switch (kind(benchmark)) {
            case "synchronous" -> run.load(Axis.CONCURRENCY, 1);
            case "concurrent" -> run.load(Axis.CONCURRENCY, Values.required(strategy, "streams"));
            case "throughput" -> run.load(hasRates ? Axis.RATE : Axis.CONCURRENCY, Double.POSITIVE_INFINITY);
            case "constant", "poisson" ->
                run.rate(
                        Values.required(strategy, "rate"), kind(benchmark), Values.number(strategy, "max_concurrency"));
            case "trace" ->
                run.replay(Values.required(benchmark.at("/metrics/requests_per_second/total"), "mean"), null);
            default -> throw new BadInputException("its strategy, " + Row.quote(kind(benchmark)) + ", names no load");
        }
        JsonNode metrics = benchmark.path("metrics");
        JsonNode totals = Values.first(benchmark, "/metrics/request_totals", "/request_totals");
        run.requests(Values.orZero(totals, "successful"), Values.number(totals, "errored"));
        run.cutOff(Values.orZero(totals, "incomplete"));
        run.lengths(
                mean(metrics, "prompt_token_count", "successful"), mean(metrics, "output_token_count", "successful"));
        run.throughput(throughput(metrics, totals, run), mean(metrics, "requests_per_second", "successful"));
        run.latencies(Metric.TTFT, metrics.at("/time_to_first_token_ms/successful"), 1);
        run.latencies(Metric.E2E, metrics.at("/request_latency/successful"), 1000);
        // Its time_per_output_token_ms includes the wait for the first token. This one does not.
        run.latencies(Metric.TPOT, metrics.at("/inter_token_latency_ms/successful"), 1);
        if (!metrics.has("inter_token_latency_ms")) {
            run.latency(Metric.TPOT, Latency.Statistic.MEAN, run.impliedTpotMs(), 1);
        }
        return run.build();
    }

    private static void describe(JsonNode report, JsonNode benchmark, RunBuilder run) {
        run.server("model", Values.text(Values.first(benchmark, "/config/backend/model", "/worker/backend_model")));
        String target = Values.text(Values.first(benchmark, "/config/backend/target", "/worker/backend_target"));
        // Only the host: a URL can hold a password or a key.
        run.server(
                "target",
                target.replaceFirst("^\\w+://", "").replaceFirst("^.*@", "").replaceFirst("[/?#].*", ""));
        report.at("/config/metadata/labels")
                .properties()
                .forEach(label -> run.server(label.getKey(), Values.text(label.getValue())));
        JsonNode data = Values.first(report, "/config/spec/data", "/args/data");
        run.workload(
                Setup.DATA,
                DataText.of(
                        data.isMissingNode()
                                ? Values.first(benchmark, "/config/requests/data", "/request_loader/data")
                                : data));
    }

    /** The tokens of streams that the deadline cut off did arrive, and those of failed requests do not count. */
    private static @Nullable Double throughput(JsonNode metrics, JsonNode totals, RunBuilder run) {
        Double finished = mean(metrics, "output_tokens_per_second", "successful");
        Double all = mean(metrics, "output_tokens_per_second", "total");
        if (all != null && Values.orZero(totals, "errored") == 0) {
            return all;
        }
        double cutOff = tokens(metrics, totals, "incomplete");
        double whole = tokens(metrics, totals, "successful");
        if (finished == null || !(cutOff > 0 && whole > 0)) {
            return finished;
        }
        run.markDerived();
        return finished * (1 + cutOff / whole);
    }

    private static double tokens(JsonNode metrics, JsonNode totals, String status) {
        return Values.orZero(totals, status)
                * Objects.requireNonNullElse(mean(metrics, "output_token_count", status), 0.0);
    }

    private static @Nullable Double mean(JsonNode metrics, String metric, String status) {
        return BadInputException.at(
                        metric,
                        () -> Optional.ofNullable(
                                Values.number(metrics.path(metric).path(status), "mean")))
                .orElse(null);
    }
}
