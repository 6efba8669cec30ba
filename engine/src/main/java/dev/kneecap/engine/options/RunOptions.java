package dev.kneecap.engine.options;

import static dev.kneecap.analysis.BadInputException.at;

import dev.kneecap.analysis.BadInputException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Collects the options of a run into GuideLLM's configuration tree, which both command grammars and config files
 * share. Values are written as on the command line. They merge over a config file: objects key by key, lists whole.
 */
public final class RunOptions {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private ObjectNode file = NODES.objectNode();
    private final ObjectNode given = NODES.objectNode();
    private final Map<String, List<JsonNode>> overrides = new LinkedHashMap<>();

    /** A config file, a saved report, or the built-in {@code chat} or {@code rag}. */
    public RunOptions config(String nameOrPath) {
        file = at("--config", () -> ConfigFile.read(nameOrPath));
        return this;
    }

    /** A config file or a report that has been read. */
    public RunOptions config(JsonNode document) {
        file = ConfigFile.of(document);
        return this;
    }

    public RunOptions backend(String text) {
        return set("backend", parse("--backend", text, "kind"));
    }

    public RunOptions profile(String text) {
        return set("profile", parse("--profile", text, "kind"));
    }

    public RunOptions data(String text) {
        return add("data", parse("--data", text, "path"));
    }

    public RunOptions constraint(String text) {
        return add("constraints", parse("--constraint", text, "kind"));
    }

    /** With none, a run writes no file. */
    public RunOptions output(String text) {
        return add("outputs", parse("--output", text, "path"));
    }

    public RunOptions slo(String text) {
        return add("slos", NODES.stringNode(text));
    }

    public RunOptions label(String key, String value) {
        given.withObjectProperty("metadata").withObjectProperty("labels").put(key, value);
        return this;
    }

    /** Gives a key such as {@code profile.streams} one value for each point; a blank keeps the value it had. */
    public RunOptions override(String path, String values) {
        overrides.put(
                path,
                at(
                        "--override " + path,
                        () -> Arrays.stream(values.split(",", -1))
                                .map(OptionText::value)
                                .toList()));
        return this;
    }

    /** Sets any key under {@code spec}. */
    public RunOptions set(String key, JsonNode value) {
        given.withObjectProperty("spec").set(key, value);
        return this;
    }

    /** Sets a key under {@code spec} from the text of the option that is named after it, if that was given. */
    public RunOptions set(String key, @Nullable String text, String bareKey) {
        return text == null ? this : set(key, parse("--" + key.replace('_', '-'), text, bareKey));
    }

    /** Adds to any list under {@code spec}. */
    public RunOptions add(String key, JsonNode value) {
        given.withObjectProperty("spec").withArrayProperty(key).add(value);
        return this;
    }

    /** Reads an option's value, and names the option in any error. */
    public static ObjectNode parse(String option, String text, String bareKey) {
        return at(option, () -> OptionText.parse(text, bareKey));
    }

    /** Whether a key under {@code spec} has a value, from whichever source. */
    public boolean has(String key) {
        return given.path("spec").has(key) || file.path("spec").has(key);
    }

    /** Whether the server's address was named by the user, and not only by a file. */
    public boolean isTargetGiven() {
        return given.at("/spec/backend").has("target");
    }

    /** The whole configuration, {@code {metadata, spec}}, with defaults for a simulated run filled in. */
    public ObjectNode tree() {
        ObjectNode config = file.deepCopy();
        JsonNode listed = config.remove("benchmarks");
        merge(config, given.deepCopy());
        ObjectNode spec = config.withObjectProperty("spec");
        if (listed != null) {
            foldPerPointValues(listed, spec);
        }
        overrides.forEach((path, values) -> at("--override", () -> override(spec, path, values)));
        if (!spec.hasNonNull("backend")) {
            spec.set("backend", OptionText.parse("kind=sim,model=llama-3.1-8b,gpu=h100", "kind"));
        }
        if (spec.path("data").isEmpty() && spec.at("/backend/kind").asString("").equals("sim")) {
            spec.putArray("data").add(OptionText.parse(ConfigFile.CHAT, "kind"));
        }
        return config;
    }

    /** A file's {@code benchmarks} list holds one object of overrides for each point. */
    private void foldPerPointValues(JsonNode listed, ObjectNode spec) {
        listed.valueStream()
                .flatMap(point -> point.propertyNames().stream())
                .distinct()
                .forEach(path -> {
                    if (!given.path("spec").has(canonical(path).split("[.\\[]", 2)[0])) {
                        var _ = at(
                                "--config",
                                () -> override(
                                        spec,
                                        path,
                                        listed.valueStream()
                                                .map(point -> point.path(path))
                                                .toList()));
                    }
                });
    }

    private static String canonical(String path) {
        return path.replaceFirst("^constraint\\[", "constraints[");
    }

    private static ObjectNode override(ObjectNode spec, String path, List<JsonNode> values) {
        OptionText.update(spec, canonical(path), old -> {
            ArrayNode list = NODES.arrayNode();
            for (JsonNode value : values) {
                JsonNode kept = old.isArray() ? old.path(Math.min(list.size(), old.size() - 1)) : old;
                JsonNode chosen = value.isNull() || value.isMissingNode() ? kept : value;
                BadInputException.require(!chosen.isMissingNode(), path + " has a blank, and no value to fill it with");
                list.add(chosen);
            }
            return list.size() == 1 ? list.get(0) : list;
        });
        return spec;
    }

    /** An object of another kind replaces the old one, whose keys would mean nothing to it. */
    private static void merge(ObjectNode base, ObjectNode over) {
        over.properties().forEach(entry -> {
            if (base.get(entry.getKey()) instanceof ObjectNode old
                    && entry.getValue() instanceof ObjectNode newer
                    && (!newer.has("kind")
                            || !old.has("kind")
                            || newer.get("kind").equals(old.get("kind")))) {
                merge(old, newer);
            } else {
                base.set(entry.getKey(), entry.getValue());
            }
        });
    }
}
