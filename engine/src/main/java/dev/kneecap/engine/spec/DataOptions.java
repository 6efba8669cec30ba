package dev.kneecap.engine.spec;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.formats.dataset.PromptFile;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.formats.trace.StampUnit;
import dev.kneecap.formats.trace.TraceFile;
import dev.kneecap.formats.trace.TraceLayout;
import dev.kneecap.sim.calibrate.Support;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads {@code --data}, and the options that qualify it. */
final class DataOptions {
    private static final List<String> TRACE_COLUMNS =
            List.of("timestamp_column", "prompt_tokens_column", "output_tokens_column", "hash_ids_column");
    private static final int MAX_TURNS = 1000;

    private DataOptions() {}

    static Data read(Fields spec) {
        long maxRows = new Fields("--data-loader", spec.raw("data_loader")).read(loader -> {
            loader.only("kind", "pytorch");
            loader.only("shuffle", "false");
            loader.ignore("num_workers");
            return loader.count("samples", Range.whole(-1, Integer.MAX_VALUE))
                    .filter(rows -> rows > 0)
                    .map(Long::valueOf)
                    .orElse(Long.MAX_VALUE);
        });
        Map<String, List<String>> columns =
                new Fields("--data-column-mapper", spec.raw("data_column_mapper")).read(DataOptions::columnMappings);
        for (JsonNode preprocessor : spec.items("data_preprocessors")) {
            requireKind("--data-preprocessor", preprocessor, "encode_media");
        }
        requireKind("--data-finalizer", spec.raw("data_finalizer"), "generative");
        List<JsonNode> sources = spec.items("data");
        BadInputException.require(
                sources.size() <= 1, "--data: more than one source is not supported; join them into one file");
        Data data = sources.isEmpty()
                ? new Data.None()
                : new Fields("--data", sources.getFirst()).read(fields -> source(fields, columns, maxRows));
        BadInputException.require(
                data instanceof Data.Prompts || (maxRows == Long.MAX_VALUE && columns.isEmpty()),
                "a number of samples and column mappings apply only to a file of prompts; limit other data with max_requests");
        return data;
    }

    private static void requireKind(String option, JsonNode node, String kind) {
        var fields = new Fields(option, node);
        fields.only("kind", kind);
        fields.only("tool_call_mode", "client");
        fields.done();
    }

    private static Map<String, List<String>> columnMappings(Fields mapper) {
        mapper.only("kind", "generative_column_mapper");
        Fields mappings = mapper.object("column_mappings");
        return mappings.keys().stream()
                .collect(Collectors.toMap(
                        role -> role,
                        role -> mappings.items(role).stream()
                                .map(name -> name.asString(""))
                                .toList()));
    }

    private static Data source(Fields fields, Map<String, List<String>> columns, long maxRows) {
        String kind = fields.text("kind").orElse(fields.has("path") ? "file" : "synthetic_text");
        // Hugging Face's loader needs this one to read a local file; it selects nothing.
        Fields loading = fields.object("load_kwargs");
        loading.only("split", "train");
        loading.done();
        return switch (kind) {
            case "synthetic_text" -> new Data.Lengths(synthetic(fields));
            case "trace" -> trace(fields, TraceLayout.AUTO);
            case "trace_synthetic" -> trace(fields, TraceLayout.TRACE_SYNTHETIC);
            case "mooncake" -> trace(fields, TraceLayout.MOONCAKE);
            case "file" -> prompts(fields, new PromptFile.Options(PromptFile.Format.AUTO, columns), maxRows);
            case "text_file" -> prompts(fields, new PromptFile.Options(PromptFile.Format.TEXT, columns), maxRows);
            case "csv_file", "json_file" ->
                prompts(fields, new PromptFile.Options(PromptFile.Format.TABLE, columns), maxRows);
            default ->
                throw fields.fault(
                        "kind '" + kind
                                + "' is not supported; use synthetic_text, trace, trace_synthetic, mooncake, text_file, csv_file or json_file");
        };
    }

    private static Data prompts(Fields fields, PromptFile.Options options, long maxRows) {
        Path file = Path.of(fields.required("path", fields::text));
        // Benchmark Runner accepts this beside ShareGPT, to no effect.
        fields.ignore("turns");
        // A bad row must turn up now, not in the middle of a point.
        try (PromptFile rows = PromptFile.open(file, options)) {
            for (long row = 0; row < maxRows && rows.hasNext(); row++) {
                var _ = rows.next();
            }
        }
        return new Data.Prompts(file, options, maxRows);
    }

    private static Data trace(Fields fields, TraceLayout layout) {
        var columns = new HashMap<String, String>();
        TRACE_COLUMNS.forEach(role -> fields.text(role).ifPresent(header -> columns.put(role, header)));
        var options = new TraceFile.Options(
                layout,
                columns,
                fields.count("hash_id_block_size", Range.TOKENS).orElse(TraceFile.Options.DEFAULTS.hashBlockTokens()),
                fields.text("time_unit")
                        .map(unit -> Keyed.parse(StampUnit.class, unit, "time_unit"))
                        .orElse(null));
        return new Data.Lengths(TraceFile.read(Path.of(fields.required("path", fields::text)), options));
    }

    private static Workload synthetic(Fields fields) {
        Spread prompt = fields.required("prompt_tokens", key -> spread(fields, key, Range.TOKENS, 1));
        Spread output = spread(fields, "output_tokens", Range.TOKENS, 1).orElse(Spread.fixed(Request.UNLIMITED));
        var workload = new SyntheticWorkload(
                new SyntheticWorkload.Lengths(
                        spread(fields, "first_prompt_tokens", Range.TOKENS, 1).orElse(prompt),
                        spread(fields, "first_output_tokens", Range.TOKENS, 1).orElse(output)),
                new SyntheticWorkload.Lengths(prompt, output),
                fields.count("turns", Range.whole(1, MAX_TURNS)).orElse(1),
                spread(fields, "delay", Range.NOT_NEGATIVE, 0).orElse(Spread.fixed(0)),
                prefixes(fields));
        fields.require(
                workload.maxTokensPerRequest() <= 2.0 * Request.MAX_TOKENS,
                "a conversation may hold at most 200,000,000 tokens");
        return workload;
    }

    private static Optional<Spread> spread(Fields fields, String key, Range range, double floor) {
        Optional<Double> stdev = fields.number(key + "_stdev", Range.NOT_NEGATIVE);
        Optional<Double> min = fields.number(key + "_min", range);
        Optional<Double> max = fields.number(key + "_max", range);
        Optional<Double> mean = fields.number(key, range);
        fields.require(
                mean.isPresent() || (stdev.isEmpty() && min.isEmpty() && max.isEmpty()),
                key + " is required beside its spread");
        try {
            return mean.map(value -> Spread.of(value, stdev.orElse(0.0), min.orElse(null), max.orElse(null), floor));
        } catch (BadInputException e) {
            throw e.at(key);
        }
    }

    private static List<SyntheticWorkload.PrefixBucket> prefixes(Fields fields) {
        if (fields.has("prefix_tokens") || fields.has("prefix_count")) {
            fields.require(!fields.has("prefix_buckets"), "give prefix_buckets or prefix_tokens, not both");
            return List.of(bucket(fields));
        }
        return fields.items("prefix_buckets").stream()
                .map(item -> new Fields("--data prefix_buckets", item).read(DataOptions::bucket))
                .toList();
    }

    private static SyntheticWorkload.PrefixBucket bucket(Fields fields) {
        return new SyntheticWorkload.PrefixBucket(
                fields.number("bucket_weight", Range.POSITIVE).orElse(100.0),
                fields.count("prefix_count", Range.STREAMS).orElse(1),
                fields.count("prefix_tokens", Range.whole(0, Request.MAX_TOKENS))
                        .orElse(0));
    }

    /** Requests as long as those that a calibration was made with, which vary as the built-in ones do. */
    static ObjectNode like(Support measured) {
        ObjectNode data = JsonValues.object().put("kind", "synthetic_text");
        BiConsumer<String, Double> lengths = (key, mean) -> {
            data.put(key, Math.max(1, Math.round(mean)));
            data.put(key + "_stdev", Math.max(1, Math.round(mean / 4)));
        };
        lengths.accept("prompt_tokens", measured.promptTokens());
        lengths.accept("output_tokens", measured.outputTokens());
        return data;
    }
}
