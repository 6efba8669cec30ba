package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.formats.table.Grid;
import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** GuideLLM's CSV files. Each row is put back into the layout of its JSON, which is then read. */
public final class GuideLlmCsv {
    /** Our names for the metrics in three header rows, by the first row and the second without its status. */
    private static final Map<String, String> METRICS = Map.of(
            "request_latency_sec", "request_latency",
            "time_to_first_token_ms", "time_to_first_token_ms",
            "inter_token_latency_ms", "inter_token_latency_ms",
            "server_throughput_requests_per_sec", "requests_per_second",
            "server_throughput_concurrency", "request_concurrency",
            "token_metrics_input_tokens", "prompt_token_count",
            "token_metrics_output_tokens", "output_token_count",
            "token_throughput_output_tokens_per_sec", "output_tokens_per_second");

    private static final List<String> STATUSES = List.of("successful", "incomplete", "errored", "total");
    /** What a cell of percentiles lists. */
    private static final List<String> LISTED =
            List.of("min", "p001", "p01", "p05", "p10", "p25", "p75", "p90", "p95", "p99", "max");

    private static final Pattern GROUPED = Pattern.compile("(.*?)_(successful|incomplete|errored)_(.*)_mean");
    private static final Pattern FLAT = Pattern.compile("(successful|incomplete|errored|total)_(.*)_mean");
    private static final int HEADER_ROWS = 3;
    /** The cells of one summary: mean, median, standard deviation and percentiles. */
    private static final int BLOCK = 4;

    private final Grid grid;
    private final List<String> keys;
    private final ObjectNode report = JsonValues.object();

    private GuideLlmCsv(Grid grid, int headerRows) {
        this.grid = grid;
        BadInputException.require(grid.rows().size() > headerRows, "it has no row under its header");
        keys = IntStream.range(0, grid.rows().getFirst().size())
                .mapToObj(column -> Header.key(grid.rows().stream()
                        .limit(headerRows)
                        .map(row -> cell(row, column))
                        .collect(Collectors.joining(" "))))
                .toList();
    }

    /** Empty if the file is of another kind. */
    public static Optional<List<ToolRun>> read(Path file, String sample, Consumer<String> notes) {
        String words = sample.toLowerCase(Locale.ROOT).replace('_', ' ');
        Optional<Grid> grouped =
                words.contains("request counts") ? Grid.from(file, sample, "Run Info") : Optional.empty();
        Optional<Grid> flat = words.contains("successful requests per second mean")
                ? Grid.from(file, sample, "Type")
                : Optional.empty();
        return grouped.or(() -> flat)
                .map(grid -> BadInputException.at(file.toString(), () -> {
                    int headerRows = grouped.isPresent() ? HEADER_ROWS : 1;
                    var csv = new GuideLlmCsv(grid, headerRows);
                    grid.rows().stream().skip(headerRows).forEach(grouped.isPresent() ? csv::addGrouped : csv::addFlat);
                    return GuideLlmJson.read(csv.report, notes);
                }));
    }

    /** Versions 0.2 and 0.3. */
    private void addFlat(List<String> row) {
        ObjectNode benchmark = report.withArrayProperty("benchmarks").addObject();
        List.of("args", "worker", "request_loader").forEach(key -> benchmark.set(key, json(cell(row, key))));
        STATUSES.forEach(status -> benchmark
                .withObjectProperty("request_totals")
                .put(status, grid.number(cell(row, status + "_requests"))));
        for (int column = 0; column < keys.size(); column++) {
            Matcher key = FLAT.matcher(keys.get(column));
            if (key.matches()) {
                put(benchmark, key.group(2), key.group(1), summary(row, column));
            }
        }
    }

    /** Versions from 0.4. */
    private void addGrouped(List<String> row) {
        ObjectNode benchmark = report.withArrayProperty("benchmarks").addObject();
        ObjectNode totals = benchmark.putObject("request_totals");
        STATUSES.forEach(status -> totals.put(status, grid.number(cell(row, "request_counts_" + status))));
        boolean hasArguments = keys.contains("runtime_info_arguments");
        boolean aligned = hasArguments
                ? cell(row, "runtime_info_metadata").contains("guidellm_version")
                : row.size() == keys.size();
        if (aligned) {
            addByHeader(row, benchmark);
        } else {
            addByArithmetic(row, benchmark);
        }
        if (hasArguments) {
            JsonNode arguments = json(aligned ? cell(row, "runtime_info_arguments") : row.getLast());
            report.set(arguments.has("spec") ? "config" : "args", arguments);
        }
        benchmark
                .putObject("config")
                .set("backend", json(cell(row, "run_info_backend")))
                .set("requests", json(cell(row, "run_info_requests")))
                .set("strategy", strategy(row, benchmark));
    }

    private void addByHeader(List<String> row, ObjectNode benchmark) {
        for (int column = 0; column < keys.size(); column++) {
            Matcher key = GROUPED.matcher(keys.get(column));
            String metric = key.matches() ? METRICS.get(key.group(1) + "_" + key.group(3)) : null;
            if (metric != null) {
                put(benchmark, metric, key.group(2), summary(row, column));
            }
        }
    }

    private void addByArithmetic(List<String> row, ObjectNode benchmark) {
        int start = keys.indexOf("request_counts_total") + 1;
        List<ObjectNode> blocks = IntStream.iterate(
                        start, column -> cell(row, column + BLOCK - 1).startsWith("["), column -> column + BLOCK)
                .mapToObj(column -> summary(row, column))
                .toList();
        Double seconds = grid.number(cell(row, "timings_duration_sec"));
        var shifted = new ShiftedRow(
                blocks, benchmark.path("request_totals"), Objects.requireNonNullElse(seconds, Double.NaN));
        benchmark.set(
                "metrics",
                shifted.metrics()
                        .orElseThrow(
                                () -> new BadInputException(
                                        "benchmark "
                                                + report.path("benchmarks").size() + " has " + row.size()
                                                + " cells under a header of " + keys.size()
                                                + ", and its figures do not show which is which; use the JSON report of the same run")));
    }

    /** The row names only the kind of its strategy. The load is in its profile, whose layout changed in 0.7. */
    private JsonNode strategy(List<String> row, JsonNode benchmark) {
        JsonNode profile = json(cell(row, "run_info_profile"));
        int index = Objects.requireNonNullElse(grid.number(cell(row, "run_info_run_index")), 0.0)
                .intValue();
        if (profile.path("completed_strategies").has(index)) {
            return profile.path("completed_strategies").path(index);
        }
        ObjectNode strategy = JsonValues.object().put("type_", cell(row, "benchmark_strategy"));
        strategy.set("max_concurrency", profile.get("max_concurrency"));
        for (String key : List.of("rate", "streams")) {
            strategy.set(key, profile.path(key).isArray() ? profile.path(key).get(index) : profile.get(key));
        }
        if (!strategy.hasNonNull("streams")) {
            strategy.put("streams", Values.number(benchmark.at("/metrics/request_concurrency/successful"), "max"));
        }
        if (profile.has("sweep_size") && index >= 2 && report.path("benchmarks").size() == index + 1) {
            // A sweep spaces its rates evenly between those that its first two points served.
            double low = Values.required(report.at("/benchmarks/0/metrics/requests_per_second/successful"), "mean");
            double high = Values.required(report.at("/benchmarks/1/metrics/requests_per_second/successful"), "mean");
            strategy.put("rate", low + (index - 1) * (high - low) / (Values.required(profile, "sweep_size") - 2));
        }
        return strategy;
    }

    private ObjectNode summary(List<String> row, int column) {
        ObjectNode summary = JsonValues.object()
                .put("mean", grid.number(cell(row, column)))
                .put("median", grid.number(cell(row, column + 1)));
        String[] listed =
                cell(row, column + BLOCK - 1).replaceAll("[\\[\\] ]", "").split(",", -1);
        for (int i = 0; listed.length == LISTED.size() && i < listed.length; i++) {
            summary.put(LISTED.get(i), listed[i]);
        }
        return summary;
    }

    private static void put(ObjectNode benchmark, String metric, String status, JsonNode summary) {
        benchmark.withObjectProperty("metrics").withObjectProperty(metric).set(status, summary);
    }

    private static JsonNode json(String cell) {
        try {
            return cell.isEmpty() ? JsonValues.object() : JsonValues.LENIENT.readTree(cell);
        } catch (JacksonException e) {
            throw new BadInputException("the cell " + Row.quote(cell) + " is not whole JSON; use the JSON report", e);
        }
    }

    private String cell(List<String> row, String key) {
        return cell(row, keys.indexOf(key));
    }

    private static String cell(List<String> row, int column) {
        return column >= 0 && column < row.size() ? row.get(column) : "";
    }
}
