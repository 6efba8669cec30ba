package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.formats.table.Grid;
import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** AIPerf's {@code profile_export_aiperf} files. */
public final class AiPerf {
    private static final Map<String, Double> MS_PER_UNIT =
            Map.of("ns", 1e-6, "us", 1e-3, "ms", 1.0, "s", 1000.0, "sec", 1000.0);
    private static final Pattern NAME_AND_UNIT = Pattern.compile("(.*?)\\s*(?:\\((.*)\\))?");

    private static final Pattern STATISTIC = Pattern.compile("value|avg|min|p\\d+");

    private AiPerf() {}

    public static boolean recognises(JsonNode export) {
        return metrics(export).path("request_latency").has("avg")
                || (export.has("input_config") && export.has("error_summary"));
    }

    /** Early versions keep the metrics under one key. */
    private static JsonNode metrics(JsonNode export) {
        return export.path("records").isObject() ? export.path("records") : export;
    }

    public static ToolRun read(JsonNode export, Consumer<String> notes) {
        var run = new RunBuilder("AIPerf", notes);
        JsonNode config = export.path("input_config");
        run.server("model", Values.text(Values.first(config, "/endpoint/model_names/0", "/models/items/0/name")));
        run.server("endpoint", Values.text(config.at("/endpoint/type")));
        load(config, run);
        JsonNode metrics = metrics(export);
        double succeeded = Values.orZero(metrics.path("request_count"), "avg");
        run.requests(succeeded, Values.orZero(metrics.path("error_request_count"), "avg"));
        run.throughput(
                succeeded == 0 && !metrics.hasNonNull("output_token_throughput")
                        ? Double.valueOf(0)
                        : average(metrics, "output_token_throughput"),
                average(metrics, "request_throughput"));
        run.lengths(average(metrics, "input_sequence_length"), average(metrics, "output_sequence_length"));
        add(run, Metric.TTFT, Values.first(metrics, "/time_to_first_token", "/ttft"));
        add(run, Metric.TPOT, metrics.path("inter_token_latency"));
        add(run, Metric.E2E, metrics.path("request_latency"));
        for (JsonNode error : export.path("error_summary")) {
            run.error(Values.text(error.at("/error_details/message")), (int) Values.orZero(error, "count"));
        }
        if (Values.text(export.path("was_cancelled")).equals("true")) {
            run.caveat(Caveat.TOO_SHORT);
        }
        return run.build();
    }

    /** The CSV holds the same figures, but not the load. Empty if the file is of another kind. */
    public static Optional<List<ToolRun>> readCsv(Path file, String sample, Consumer<String> notes) {
        if (!sample.toLowerCase(Locale.ROOT).contains("request latency (")) {
            return Optional.empty();
        }
        return Grid.from(file, sample, "Metric")
                .map(grid -> List.of(BadInputException.at(file.toString(), () -> read(asJson(grid), notes))));
    }

    private static JsonNode asJson(Grid grid) {
        ObjectNode export = JsonValues.object();
        List<String> header = List.of();
        for (List<String> row : grid.rows()) {
            Matcher name = NAME_AND_UNIT.matcher(row.getFirst());
            if (row.getFirst().equalsIgnoreCase("Metric")) {
                header = row.stream().map(Header::key).toList();
            } else if (row.getFirst().equalsIgnoreCase("Endpoint")) {
                // GPU telemetry follows.
                break;
            } else if (name.matches() && row.size() > 1) {
                BadInputException.require(
                        row.size() <= header.size(),
                        "the row " + Row.quote(row.getFirst()) + " has more cells than its header");
                ObjectNode metric = export.putObject(Header.key(name.group(1))).put("unit", name.group(2));
                for (int i = 1; i < row.size(); i++) {
                    if (STATISTIC.matcher(header.get(i)).matches()) {
                        metric.put(header.get(i).replace("value", "avg"), grid.number(row.get(i)));
                    }
                }
            }
        }
        return export;
    }

    private static void load(JsonNode config, RunBuilder run) {
        List<JsonNode> phases = config.path("phases")
                .valueStream()
                .filter(phase ->
                        !Values.text(Values.first(phase, "/kind", "/name")).equals("warmup"))
                .toList();
        BadInputException.require(phases.size() < 2, "it sums up several phases; give the files under phases/ instead");
        JsonNode load = phases.isEmpty() ? config.path("loadgen") : phases.getFirst();
        Double rate = Values.number(load, phases.isEmpty() ? "request_rate" : "rate");
        Double concurrency = Values.number(load, "concurrency");
        String pattern = Values.text(Values.first(load, "/arrival_pattern", "/request_rate_mode", "/type"));
        if (rate != null) {
            run.rate(rate, pattern.isEmpty() ? "poisson" : pattern, concurrency);
        } else if (concurrency != null && !pattern.equals("fixed_schedule")) {
            run.load(Axis.CONCURRENCY, concurrency);
        }
    }

    private static void add(RunBuilder run, Metric metric, JsonNode summary) {
        if (summary.isObject()) {
            String unit = Values.text(summary.path("unit"));
            Double msPerUnit = MS_PER_UNIT.get(unit.toLowerCase(Locale.ROOT));
            if (msPerUnit == null) {
                throw new BadInputException(
                        "the unit of its " + metric.key() + ", " + Row.quote(unit) + ", is not one of time");
            }
            run.latencies(metric, summary, msPerUnit);
        }
    }

    private static @Nullable Double average(JsonNode metrics, String name) {
        return Values.number(metrics.path(name), "avg");
    }
}
