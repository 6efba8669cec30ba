package dev.kneecap.engine.options;

import dev.kneecap.analysis.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A scenario: one of the built-in ones, a JSON or YAML file, or the configuration inside a saved report. */
final class ConfigFile {
    private static final long MAX_BYTES = 16L << 20;

    static final String CHAT =
            "kind=synthetic_text,prompt_tokens=512,prompt_tokens_stdev=128,prompt_tokens_min=1,prompt_tokens_max=1024,"
                    + "output_tokens=256,output_tokens_stdev=64,output_tokens_min=1,output_tokens_max=1024";
    private static final String RAG =
            "kind=synthetic_text,prompt_tokens=4096,prompt_tokens_stdev=512,prompt_tokens_min=2048,prompt_tokens_max=6144,"
                    + "output_tokens=512,output_tokens_stdev=128,output_tokens_min=1,output_tokens_max=1024";
    private static final Map<String, String> DATA_BY_SCENARIO = Map.of("chat", CHAT, "rag", RAG);

    private ConfigFile() {}

    /** A tree of the shape {@code {metadata, spec, benchmarks}}. */
    static ObjectNode read(String nameOrPath) {
        String data = DATA_BY_SCENARIO.get(nameOrPath);
        if (data != null) {
            ObjectNode config = JsonNodeFactory.instance.objectNode();
            config.putObject("spec")
                    .set("profile", OptionText.parse("sweep", "kind"))
                    .putArray("data")
                    .add(OptionText.parse(data, "kind"));
            return config;
        }
        Path file = Path.of(nameOrPath);
        try {
            BadInputException.require(Files.exists(file), "no such file, and not a built-in scenario (chat, rag)");
            BadInputException.require(
                    Files.size(file) <= MAX_BYTES, "over 16 MB; copy its 'config' into a file of its own");
            return of(OptionText.structure(Files.readString(file)));
        } catch (IOException e) {
            throw new BadInputException(file + ": cannot be read as UTF-8 text: " + e.getMessage(), e);
        } catch (BadInputException e) {
            throw e.at(file.toString());
        }
    }

    static ObjectNode of(JsonNode root) {
        JsonNode options = root.path("config").isObject() ? root.get("config") : root;
        if (!(options instanceof ObjectNode config) || !config.path("spec").isObject()) {
            throw new BadInputException("expected an object with the options under 'spec'");
        }
        if (root.has("config")) {
            // A rerun must not write over the report that it was read from.
            config.withObjectProperty("spec").remove(List.of("outputs", "output_dir"));
        }
        return config;
    }
}
