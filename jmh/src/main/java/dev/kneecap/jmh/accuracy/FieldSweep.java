package dev.kneecap.jmh.accuracy;

import dev.kneecap.engine.analyze.CurveSource;
import dev.kneecap.engine.calibrate.CalibrateOptions;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sweep of a table that also says what was measured, as the options that its author would give to Kneecap.
 *
 * @param catalogued whether the catalogue's terms are meant to hold for it: an 80 GB H100 or an H200
 */
record FieldSweep(
        String name,
        String source,
        String backend,
        String data,
        @Nullable String profile,
        boolean catalogued) {

    static List<FieldSweep> readAll(Path file) {
        var sweeps = new LinkedHashMap<String, List<Row>>();
        try (Table table = Table.open(
                file,
                new Table.Expected("the columns sweep, model and gpu", header -> header.has("model"), _ -> false))) {
            for (Row row = table.next(); row != null; row = table.next()) {
                sweeps.computeIfAbsent(row.required("sweep", row.text("sweep")), _ -> new ArrayList<>())
                        .add(row);
            }
        }
        return sweeps.values().stream().map(FieldSweep::of).toList();
    }

    /** Beyond its columns, a sweep gets only what its source says of all its runs. */
    private static FieldSweep of(List<Row> rows) {
        UnaryOperator<String> cell =
                key -> Objects.requireNonNullElse(rows.getFirst().text(key), "").replace("?", "");
        String name = cell.apply("sweep");
        String source = name.split("-", 2)[0];
        boolean capVaries = cell.apply("axis").equals("max_num_seqs");
        String gpu = cell.apply("gpu");
        String backend = "kind=sim,model=" + cell.apply("model")
                + key("gpu", gpu.equals("CPU") ? "" : gpu.split("-", 2)[0])
                + key("tp", cell.apply("gpus").replaceFirst("^0$", ""))
                + key("dtype", cell.apply("dtype"))
                + key("engine", cell.apply("engine").split(" ", 2)[0].replace("nanoserve", ""))
                + key("max_num_seqs", capVaries ? "" : cell.apply("max_num_seqs"))
                + key("kv_blocks", cell.apply("kv_blocks"))
                + key("max_num_batched_tokens", cell.apply("chunk_tokens"))
                + key("watermark", source.equals("memgap") ? "0.01" : "");
        double spread = source.equals("inferno") ? 0.5 : 0;
        // nanoserve does not give its prompts' length, nor its burst's size.
        String data = "kind=synthetic_text"
                + lengths("prompt_tokens", usual(rows, "input_tokens").orElse(16.0), spread)
                + lengths("output_tokens", usual(rows, "output_tokens").orElseThrow(), spread);
        String profile = switch (source) {
            case "inferno" -> "kind=constant,max_concurrency=512";
            case "kubecon" -> "max_concurrency=440";
            default -> null;
        };
        return new FieldSweep(
                name,
                source,
                backend,
                data,
                capVaries ? "kind=burst,requests=" + or(cell.apply("requests"), "8") : profile,
                gpu.equals("H100-80GB") || gpu.startsWith("H200"));
    }

    private static String or(String cell, String fallback) {
        return cell.isEmpty() ? fallback : cell;
    }

    private static String key(String key, String value) {
        return value.isEmpty() ? "" : "," + key + "=" + value;
    }

    /** The median over the points, since the lightest may be a single request of any length. */
    private static Optional<Double> usual(List<Row> rows, String column) {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(row.quantity(column)))
                .sorted()
                .skip(rows.size() / 2)
                .findFirst();
    }

    private static String lengths(String key, double mean, double spread) {
        return key(key, Long.toString(Math.round(mean)))
                + key(key + "_min", Long.toString(Math.round(mean * (1 - spread))))
                + key(key + "_max", Long.toString(Math.round(mean * (1 + spread))));
    }

    CalibrateOptions options(Path file, List<Double> fitLoads) {
        return new CalibrateOptions(
                new CurveSource(List.of(file), Map.of(), null, List.of(name)),
                backend,
                new RunOptions().data(data).set("profile", profile, "kind"),
                fitLoads,
                List.of(),
                false);
    }
}
