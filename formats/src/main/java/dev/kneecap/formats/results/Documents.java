package dev.kneecap.formats.results;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.findings.SavedCurves;
import dev.kneecap.formats.out.JsonValues;
import java.nio.file.Path;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The objects in a JSON, JSON Lines or YAML file, streamed, and without the records that make reports huge. */
final class Documents implements AutoCloseable {
    /** Requests, their text and raw distributions. A list of them is replaced by its length. */
    private static final Set<String> BULK = Set.of(
            "pdf",
            "cumulative_distribution_function",
            "generated_texts",
            "itls",
            "ttfts",
            "input_lens",
            "output_lens",
            "start_times",
            "errors",
            "telemetry_data",
            "concurrencies",
            "decode_times",
            "requests_truncated",
            "successful",
            "errored",
            "incomplete");
    /** The same in each request of GuideLLM 0.1, whose timings are needed. */
    private static final Set<String> REQUEST_TEXT = Set.of("request", "prompt", "output", "decode_times");

    /** Some two thousand GuideLLM benchmarks; they take about 100 MB. */
    private static final int MAX_VALUES = 2_000_000;
    /** The library's own limit is 3 MB, which a report with its requests exceeds. */
    private static final int MAX_YAML_CHARS = Integer.MAX_VALUE;

    private final JsonParser parser;
    private int values;
    private boolean keepsOwnBenchmarks;

    Documents(Path file, boolean yaml) {
        LoadSettings settings =
                LoadSettings.builder().setCodePointLimit(MAX_YAML_CHARS).build();
        parser = (yaml
                        ? new YAMLMapper(
                                YAMLFactory.builder().loadSettings(settings).build())
                        : JsonValues.LENIENT)
                .createParser(file);
    }

    /**
     * Reads the next object at the top of the file, or in a list there, into {@code document}, which keeps what came
     * before any fault.
     *
     * @return false if there is none
     */
    boolean next(ObjectNode document) {
        JsonToken token = parser.nextToken();
        while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
            token = parser.nextToken();
        }
        if (token != JsonToken.START_OBJECT) {
            return false;
        }
        values = 0;
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            parser.nextToken();
            boolean ours = SavedCurves.isReport(document);
            if (ours && key.equals("curves")) {
                document.set(key, parser.readValueAsTree());
            } else if (key.equals("data") || (ours && key.equals("benchmarks") && !keepsOwnBenchmarks)) {
                parser.skipChildren();
            } else {
                read(key, "", document);
            }
        }
        return true;
    }

    /** Those of a Kneecap report are otherwise skipped, as its curves say all that findings need. */
    Documents withOwnBenchmarks() {
        keepsOwnBenchmarks = true;
        return this;
    }

    long line() {
        return parser.currentLocation().getLineNr();
    }

    private void read(String key, String parent, ObjectNode holder) {
        if (parser.currentToken() == JsonToken.START_ARRAY && BULK.contains(key)) {
            int length = 0;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                parser.skipChildren();
                length++;
            }
            holder.put(key, length);
        } else if (key.equals("telemetry_data") || (parent.equals("results") && REQUEST_TEXT.contains(key))) {
            parser.skipChildren();
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
            readMembers(key, holder.putObject(key));
        } else {
            // The key is there even if the file breaks off inside its value.
            holder.putNull(key).set(key, value(key));
        }
    }

    private ObjectNode readMembers(String parent, ObjectNode object) {
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            parser.nextToken();
            read(key, parent, object);
        }
        return object;
    }

    private JsonNode value(String key) {
        BadInputException.require(
                ++values <= MAX_VALUES, "it holds over " + MAX_VALUES + " values besides its requests");
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            return readMembers(key, JsonValues.object());
        }
        if (parser.currentToken() != JsonToken.START_ARRAY) {
            return parser.readValueAsTree();
        }
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            list.add(value(key));
        }
        return list;
    }

    @Override
    public void close() {
        parser.close();
    }
}
