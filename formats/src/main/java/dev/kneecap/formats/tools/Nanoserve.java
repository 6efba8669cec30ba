package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.formats.sweep.LatencyColumn;
import dev.kneecap.formats.sweep.SweepTable;
import dev.kneecap.formats.table.Header;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** nanoserve's three CSV files: a rate sweep, a sweep of its batch slots, and the curves drawn from both. */
public final class Nanoserve {
    private static final String TOOL = "nanoserve";
    private static final Table.Expected COLUMNS = new Table.Expected(
            "nanoserve's columns",
            Nanoserve::isHeader,
            key -> !List.of("load", "label", "dominated_by").contains(key));

    private Nanoserve() {}

    public static boolean recognises(String sample) {
        return Table.hasHeader(sample, COLUMNS);
    }

    private static boolean isHeader(Header header) {
        return Stream.of(
                        List.of("offered_rps", "achieved_rps", "output_tps"),
                        List.of("slots", "engine_tps"),
                        List.of("knob", "knob_value", "throughput_tps", "latency_name"))
                .anyMatch(header.keys()::containsAll);
    }

    public static List<ToolRun> read(Path file, Consumer<String> notes) {
        // The curve file gives each latency of a point in a row of its own.
        Map<Object, RunBuilder> runs = new LinkedHashMap<>();
        try (Table table = Table.open(file, COLUMNS)) {
            for (Row row = table.next(); row != null; row = table.next()) {
                BadInputException.require(runs.size() < SweepTable.MAX_ROWS, file + ": too many rows for a sweep");
                boolean ofCurve = row.header().has("knob");
                RunBuilder run = runs.computeIfAbsent(
                        ofCurve ? Arrays.asList(row.text("curve"), row.quantity("knob_value")) : row.line(),
                        _ -> new RunBuilder(TOOL, notes));
                if (ofCurve) {
                    curvePoint(row, run);
                } else if (row.header().has("slots")) {
                    slots(row, run);
                } else {
                    rate(row, run);
                    notes.accept("it has no TPOT; its ITL is the gap between tokens, whose median hides every stall");
                }
            }
        }
        return runs.values().stream()
                .map(run -> BadInputException.at(file.toString(), run::build))
                .toList();
    }

    private static void rate(Row row, RunBuilder run) {
        run.rate(load(row, "offered_rps"), null, null);
        run.throughput(number(row, "output_tps"), number(row, "achieved_rps"));
        run.requests(Objects.requireNonNullElse(number(row, "ok"), 0.0), number(row, "failed"));
        for (String key : row.header().keys()) {
            LatencyColumn column = LatencyColumn.of(key);
            if (column != null && column.msPerUnit() != null) {
                run.latency(
                        column.latency().metric(), column.latency().statistic(), number(row, key), column.msPerUnit());
            }
        }
    }

    private static void slots(Row row, RunBuilder run) {
        run.load(new Axis("slots"), load(row, "slots"));
        run.throughput(number(row, "engine_tps"), null);
        run.requests(Objects.requireNonNullElse(number(row, "requests"), 0.0), null);
        run.lengths(null, number(row, "max_tokens"));
        run.latency(Metric.TTFT, Statistic.P50, number(row, "engine_ttft_s"), 1000);
        run.latency(Metric.E2E, Statistic.P50, number(row, "engine_latency_s"), 1000);
    }

    private static void curvePoint(Row row, RunBuilder run) {
        LatencyColumn column = LatencyColumn.of(Header.key(row.required("latency_name", row.text("latency_name"))));
        if (column == null) {
            throw row.fault("latency_name", "is not a latency that Kneecap knows, such as ttft_p50");
        }
        run.name(row.required("curve", row.text("curve")));
        run.load(SweepTable.axis(row.required("knob", row.text("knob"))), load(row, "knob_value"));
        run.throughput(number(row, "throughput_tps"), null);
        run.latency(column.latency().metric(), column.latency().statistic(), number(row, "latency_s"), 1000);
    }

    private static double load(Row row, String key) {
        double load = row.required(key, row.quantity(key));
        if (load == 0) {
            throw row.fault(key, "must be above zero");
        }
        return load;
    }

    private static @Nullable Double number(Row row, String key) {
        BigDecimal value = row.decimal(key);
        return value == null ? null : value.doubleValue();
    }
}
