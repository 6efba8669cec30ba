package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.formats.sweep.LatencyColumn;
import dev.kneecap.formats.table.Header;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The results of {@code vllm bench serve} and of SGLang's {@code bench_serving}, which grew from one script. */
public final class BenchServing {
    private static final Pattern LATENCY = Pattern.compile("(mean|median|p[\\d.]+)_(ttft|tpot|e2el|e2e_latency)_ms");
    /** Text that is not a label of the server. */
    private static final Pattern NOT_A_LABEL = Pattern.compile(
            "date|model_id|tokenizer_id|request_rate|dataset_name|backend|endpoint_type|burstiness|duration|completed|failed"
                    + "|num_prompts|best_of|(max_)?concurrency|(total|random|sharegpt)_.*|.*_(ms|throughput|goodput)");

    private BenchServing() {}

    public static boolean recognises(JsonNode result) {
        return result.has("output_throughput")
                && result.has("completed")
                && result.has("duration")
                && !result.has("load");
    }

    public static ToolRun read(JsonNode result, Consumer<String> notes) {
        boolean sglang = result.has("total_output_tokens_retokenized");
        var run = new RunBuilder(sglang ? "SGLang" : "vLLM", notes);
        double completed = Values.required(result, "completed");
        // SGLang counts its requests only in its details, whose lists have been replaced by their lengths.
        Double sent = Values.number(result, result.has("num_prompts") ? "num_prompts" : "output_lens");
        if (sent == null && !result.has("failed")) {
            notes.accept("it does not show how many requests failed; SGLang saves that with --output-details");
        }
        describe(result, run);
        load(result, Objects.requireNonNullElse(sent, completed), run);
        run.requests(
                completed,
                result.has("failed") || sent == null
                        ? Values.number(result, "failed")
                        : Double.valueOf(sent - completed));
        run.throughput(Values.number(result, "output_throughput"), completed / Values.required(result, "duration"));
        if (completed > 0) {
            run.lengths(
                    Values.orZero(result, "total_input_tokens") / completed,
                    Values.orZero(result, "total_output_tokens") / completed);
        }
        for (String key : result.propertyNames()) {
            Matcher name = LATENCY.matcher(key);
            LatencyColumn column = name.matches()
                    ? LatencyColumn.of(name.group(2).replaceFirst("e2e.*", "e2e") + "_" + Header.key(name.group(1)))
                    : null;
            if (column != null) {
                run.latency(column.latency().metric(), column.latency().statistic(), Values.number(result, key), 1);
            }
        }
        if (!run.has(Metric.TPOT) && Values.orZero(result, "median_itl_ms") > 0) {
            notes.accept("it has no TPOT; its ITL is the gap between chunks, whose median hides every stall");
        }
        return run.build();
    }

    private static void describe(JsonNode result, RunBuilder run) {
        run.server("model", Values.text(Values.first(result, "/model_id", "/server_info/model_path")));
        run.server(
                "backend",
                Values.text(Values.first(result, "/backend", "/endpoint_type")).toLowerCase(Locale.ROOT));
        String dataset = Values.text(result.path("dataset_name"));
        run.workload("dataset", dataset);
        // SGLang saves these defaults with every dataset.
        if (dataset.startsWith("random")) {
            Stream.of("random_input_len", "random_output_len", "random_range_ratio")
                    .forEach(key -> run.workload(key, Values.text(result.path(key))));
        }
        result.path("server_info").properties().forEach(each -> run.label(each.getKey(), Values.text(each.getValue())));
        Stream.of("tp_size", "dp_size", "max_running_requests")
                .forEach(key ->
                        run.server(key, Values.text(result.path("server_info").path(key))));
        result.properties().forEach(each -> {
            // --metadata adds text. Numbers that are not known here may be new metrics.
            if (each.getValue().isString()
                    && !NOT_A_LABEL.matcher(each.getKey()).matches()) {
                run.server(each.getKey(), Values.text(each.getValue()));
            }
            run.label(each.getKey(), Values.text(each.getValue()));
        });
    }

    private static void load(JsonNode result, double requests, RunBuilder run) {
        BadInputException.require(
                Values.text(result.path("ramp_up_strategy")).isEmpty(),
                "its rate was ramped up, so it has no one load");
        Double cap = Values.number(result, "max_concurrency");
        if (Values.text(result.path("request_rate")).equals("trace")) {
            run.replay(requests / Values.required(result, "duration"), cap);
            return;
        }
        double rate = Values.required(result, "request_rate");
        double burstiness = Objects.requireNonNullElse(Values.number(result, "burstiness"), 1.0);
        if (rate != Double.POSITIVE_INFINITY) {
            run.rate(
                    rate,
                    burstiness == 1
                            ? "poisson"
                            : Double.isInfinite(burstiness) ? "constant" : "gamma(" + burstiness + ")",
                    cap);
        } else if (cap != null) {
            run.load(Axis.CONCURRENCY, cap);
        } else {
            run.load(Axis.BURST, requests);
        }
    }
}
