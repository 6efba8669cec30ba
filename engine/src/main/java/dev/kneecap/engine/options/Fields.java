package dev.kneecap.engine.options;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import java.math.BigDecimal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * Typed access to the keys of one option. A key that is null, or an empty list or object, is unset. Every key has to
 * be asked for by the time of {@link #done}, so that none is ever ignored.
 */
public final class Fields {
    private final String place;
    private final JsonNode node;
    private final Set<String> known = new LinkedHashSet<>();

    /** {@code place} names the option in errors. */
    public Fields(String place, JsonNode node) {
        this.place = place;
        this.node = node;
        if (isSet(node) && !node.isObject()) {
            throw fault("expected key=value pairs or a JSON object");
        }
    }

    public BadInputException fault(String message) {
        return new BadInputException(place + ": " + message);
    }

    public void require(boolean condition, String message) {
        if (!condition) {
            throw fault(message);
        }
    }

    /** Reads every key with the reader, refuses those that it left, and names this option in any error. */
    public <T> T read(Function<Fields, T> reader) {
        try {
            T value = reader.apply(this);
            done();
            return value;
        } catch (BadInputException e) {
            throw String.valueOf(e.getMessage()).startsWith(place) ? e : e.at(place);
        }
    }

    public void done() {
        for (Map.Entry<String, JsonNode> entry : node.properties()) {
            if (!known.contains(entry.getKey()) && isSet(entry.getValue())) {
                throw fault(
                        "'" + entry.getKey() + "' is not supported here; the keys are: " + String.join(", ", known));
            }
        }
    }

    private static boolean isSet(JsonNode value) {
        return !value.isMissingNode() && !value.isNull() && !(value.isContainer() && value.isEmpty());
    }

    public List<String> keys() {
        return List.copyOf(node.propertyNames());
    }

    public boolean has(String key) {
        return isSet(raw(key));
    }

    public JsonNode raw(String key) {
        known.add(key);
        return node.path(key);
    }

    /** Accepts a key that changes nothing here. */
    public void ignore(String... keys) {
        known.addAll(List.of(keys));
    }

    /** Accepts a GuideLLM key only with the value that means what Kneecap does anyway. */
    public void only(String key, String value) {
        require(
                !has(key) || raw(key).toString().replace("\"", "").equalsIgnoreCase(value),
                key + " is supported only as " + value);
    }

    public Fields object(String key) {
        return new Fields(place + " " + key, raw(key));
    }

    /** A list's items; a single value is a list of one. */
    public List<JsonNode> items(String key) {
        JsonNode value = raw(key);
        return !isSet(value) ? List.of() : value.isArray() ? List.copyOf(value.values()) : List.of(value);
    }

    public Optional<String> text(String key) {
        require(!has(key) || raw(key).isValueNode(), key + " takes one value");
        return has(key) ? Optional.of(raw(key).asString()).filter(text -> !text.isEmpty()) : Optional.empty();
    }

    public <E extends Enum<E> & Keyed> E choice(String key, E fallback) {
        return text(key)
                .map(text -> Keyed.parse(fallback.getDeclaringClass(), text, key))
                .orElse(fallback);
    }

    public boolean flag(String key, boolean fallback) {
        return switch (text(key).orElse(String.valueOf(fallback)).toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw fault(key + " must be true or false");
        };
    }

    public Optional<Double> number(String key, Range range) {
        require(!has(key) || raw(key).isValueNode(), key + " takes one value");
        return has(key) ? Optional.of(number(key, raw(key), range)) : Optional.empty();
    }

    public Optional<Integer> count(String key, Range range) {
        return number(key, range).map(Double::intValue);
    }

    /** One or more. */
    public List<Double> numbers(String key, Range range) {
        require(has(key), key + " is required");
        return items(key).stream().map(item -> number(key, item, range)).toList();
    }

    public List<Integer> counts(String key, Range range) {
        return numbers(key, range).stream().map(Double::intValue).toList();
    }

    public <T> T required(String key, Function<String, Optional<T>> getter) {
        return getter.apply(key).orElseThrow(() -> fault(key + " is required"));
    }

    private double number(String key, JsonNode value, Range range) {
        double number;
        try {
            number = value.isValueNode() && !value.isNull()
                    ? new BigDecimal(value.asString().strip()).doubleValue()
                    : Double.NaN;
        } catch (NumberFormatException e) {
            number = Double.NaN;
        }
        require(range.holds(number), key + " must be " + range.description() + ", not " + value);
        return number;
    }
}
