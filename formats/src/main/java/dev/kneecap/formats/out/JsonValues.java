package dev.kneecap.formats.out;

import java.util.Collection;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The conventions that all of Kneecap's JSON shares. */
public final class JsonValues {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** For other tools' files: Python writes NaN and Infinity bare. */
    public static final JsonMapper LENIENT = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(8_000_000)
                            .build())
                    .build())
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private JsonValues() {}

    public static ObjectNode object() {
        return NODES.objectNode();
    }

    public static <T> ArrayNode array(Collection<T> items, Function<T, ? extends JsonNode> toJson) {
        return NODES.arrayNode().addAll(items.stream().map(toJson).toList());
    }

    /** JSON has no number for infinity, so it is the string that Java, Python and JavaScript all parse. NaN is null. */
    public static JsonNode number(@Nullable Double value) {
        if (value == null || value.isNaN()) {
            return NODES.nullNode();
        }
        return value.isInfinite() ? NODES.stringNode(value.toString()) : NODES.numberNode(value);
    }
}
