package dev.kneecap.formats.out;

import java.util.Collection;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The conventions that all of Kneecap's JSON shares. */
public final class JsonValues {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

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
