package dev.kneecap.formats.tools;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.table.Row;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Reads the loose values that Python tools write. */
final class Values {
    private static final Pattern INFINITE = Pattern.compile("(?i)\\+?(inf|infinity|\\.inf)");

    private Values() {}

    /** Null if it is absent. NaN and negative numbers are passed on, for the caller to name. */
    static @Nullable Double number(JsonNode holder, String key) {
        JsonNode node = holder.path(key);
        if (node.isNumber()) {
            return node.numberValue().doubleValue();
        }
        String text = text(node);
        BadInputException.require(!node.isContainer(), key + " must be a number");
        if (text.isEmpty()) {
            return null;
        }
        try {
            return INFINITE.matcher(text).matches() ? Double.POSITIVE_INFINITY : Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw new BadInputException(key + " is " + Row.quote(text) + ", which is not a number", e);
        }
    }

    static double required(JsonNode holder, String key) {
        Double value = number(holder, key);
        if (value == null) {
            throw new BadInputException(key + " is missing");
        }
        return value;
    }

    static double orZero(JsonNode holder, String key) {
        return Objects.requireNonNullElse(number(holder, key), 0.0);
    }

    /** Empty unless it is a single value. */
    static String text(JsonNode node) {
        return node.isValueNode() && !node.isNull() ? node.asString().strip() : "";
    }

    /** The first of these places that holds anything. */
    static JsonNode first(JsonNode holder, String... pointers) {
        return Stream.of(pointers)
                .map(holder::at)
                .filter(node -> node.isContainer() || !text(node).isEmpty())
                .findFirst()
                .orElse(MissingNode.getInstance());
    }
}
