package dev.kneecap.formats.run;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.formats.out.CsvText;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row for each point of a run's curves, under headers that {@code analyze} reads. */
public final class RunCsv {
    private static final List<Latency> LATENCIES = Arrays.stream(Latency.Metric.values())
            .flatMap(metric -> Stream.of("mean", "p50", "p90", "p95", "p99")
                    .map(name -> new Latency(metric, Latency.Statistic.parse(name))))
            .toList();

    private RunCsv() {}

    public static void write(List<Measurement> measurements, OutputStream out) {
        var columns = new LinkedHashMap<String, Function<Measurement, @Nullable Object>>();
        columns.put("sweep", Curves::name);
        columns.put("axis", point -> point.axis().name());
        columns.put("load", point -> point.operatingPoint().load());
        columns.put("origin", point -> point.origin().key());
        columns.put(
                "caveats",
                point -> point.caveats().stream().sorted().map(Caveat::key).collect(Collectors.joining("+")));
        columns.put("requests_per_s", point -> point.metrics().servedRate());
        columns.put("output_tokens_per_s", point -> point.metrics().throughput());
        LATENCIES.forEach(latency -> columns.put(
                latency.key() + "_ms", point -> point.metrics().latenciesMs().get(latency)));
        for (View view : List.of(View.SUCCESSFUL, View.ERRORED, View.INCOMPLETE)) {
            columns.put(view.key(), point -> point.metrics().requests(view));
        }
        columns.put("window_seconds", point -> point.windowEndSeconds() - point.windowStartSeconds());
        columns.put("preemptions", point -> point.server().preemptions());
        columns.put("recomputed_tokens", point -> point.server().recomputedTokens());
        columns.put("running_mean", point -> mean(point.server().running()));
        columns.put("waiting_mean", point -> mean(point.server().waiting()));
        columns.put("kv_usage_mean", point -> mean(point.server().kvUsage()));

        List<List<? extends @Nullable Object>> rows = new ArrayList<>();
        rows.add(List.copyOf(columns.keySet()));
        for (Measurement point : measurements) {
            List<@Nullable Object> row = new ArrayList<>();
            columns.values().forEach(cell -> row.add(cell.apply(point)));
            rows.add(row);
        }
        CsvText.write(rows, out);
    }

    private static @Nullable Double mean(ServerStats.@Nullable Gauge gauge) {
        return gauge == null ? null : gauge.mean();
    }
}
