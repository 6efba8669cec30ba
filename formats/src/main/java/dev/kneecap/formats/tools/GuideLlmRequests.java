package dev.kneecap.formats.tools;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.formats.out.JsonValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** GuideLLM 0.1's reports, which hold the requests and no summaries. */
public final class GuideLlmRequests {
    private GuideLlmRequests() {}

    public static boolean recognises(JsonNode file) {
        return file.at("/benchmarks/0/benchmarks/0").has("mode");
    }

    public static List<ToolRun> read(JsonNode file, Consumer<String> notes) {
        List<ToolRun> runs = new ArrayList<>();
        for (JsonNode report : file.path("benchmarks")) {
            boolean hasRates = report.path("benchmarks")
                    .valueStream()
                    .anyMatch(each -> mode(each).equals("asynchronous"));
            report.path("benchmarks")
                    .valueStream()
                    .filter(benchmark -> !(hasRates && mode(benchmark).equals("synchronous")))
                    .forEach(benchmark -> runs.add(run(report.path("args"), benchmark, hasRates, notes)));
        }
        return runs;
    }

    private static String mode(JsonNode benchmark) {
        return Values.text(benchmark.path("mode"));
    }

    private static ToolRun run(JsonNode args, JsonNode benchmark, boolean hasRates, Consumer<String> notes) {
        var run = new RunBuilder(GuideLlmJson.TOOL, notes);
        run.server("model", Values.text(args.path("model")));
        run.workload(Setup.DATA, DataText.of(args.path("data")));
        switch (mode(benchmark)) {
            case "synchronous" -> run.load(Axis.CONCURRENCY, 1);
            case "throughput" -> run.load(hasRates ? Axis.RATE : Axis.CONCURRENCY, Double.POSITIVE_INFINITY);
            default ->
                run.rate(
                        Values.required(benchmark, "rate"),
                        Values.text(args.path("mode")).equals("poisson") ? "poisson" : "constant",
                        null);
        }
        List<JsonNode> requests = benchmark.path("results").valueStream().toList();
        run.requests(requests.size(), Values.orZero(benchmark, "errors"));
        if (requests.isEmpty()) {
            run.throughput(0.0, 0.0);
            return run.build();
        }
        double[] tokens = column(requests, "output_token_count");
        double[] starts = column(requests, "start_time");
        double[] ends = column(requests, "end_time");
        double[] firsts = column(requests, "first_token_time");
        double seconds = StatUtils.max(ends) - StatUtils.min(starts);
        run.throughput(StatUtils.sum(tokens) / seconds, requests.size() / seconds);
        run.lengths(StatUtils.mean(column(requests, "prompt_token_count")), StatUtils.mean(tokens));
        summarise(run, Metric.TTFT, requests.size(), i -> firsts[i]);
        summarise(run, Metric.E2E, requests.size(), i -> ends[i] - starts[i]);
        summarise(
                run,
                Metric.TPOT,
                requests.size(),
                i -> tokens[i] > 1 ? (ends[i] - starts[i] - firsts[i]) / (tokens[i] - 1) : Double.NaN);
        return run.build();
    }

    private static double[] column(List<JsonNode> requests, String key) {
        return requests.stream()
                .mapToDouble(request -> Objects.requireNonNullElse(Values.number(request, key), Double.NaN))
                .toArray();
    }

    private static void summarise(RunBuilder run, Metric metric, int requests, IntToDoubleFunction seconds) {
        double[] sorted = IntStream.range(0, requests)
                .mapToDouble(seconds)
                .filter(Double::isFinite)
                .sorted()
                .toArray();
        if (sorted.length == 0) {
            return;
        }
        ObjectNode summary = JsonValues.object().put("min", sorted[0]).put("mean", StatUtils.mean(sorted));
        Stream.of(Statistic.values())
                .filter(Statistic::isPercentile)
                .forEach(each -> summary.put(each.key(), sorted[(int) Math.ceil(each.quantile() * sorted.length) - 1]));
        run.latencies(metric, summary, 1000);
    }
}
