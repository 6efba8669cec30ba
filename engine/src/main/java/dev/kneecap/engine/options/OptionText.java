package dev.kneecap.engine.options;

import dev.kneecap.analysis.BadInputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** GuideLLM's grammar for an option's value: JSON, flow YAML, or {@code key=value} pairs with nested keys. */
public final class OptionText {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,17})(\\.\\d{1,30})?");
    private static final Pattern KEY_PART = Pattern.compile("\\G(?:(?:^|\\.)([^.\\[\\]]+)|\\[(\\d{1,4})])");
    private static final int MAX_KEY_DEPTH = 32;

    private OptionText() {}

    /** Text with no key, such as {@code sweep}, is the value of {@code bareKey}. */
    public static ObjectNode parse(String text, String bareKey) {
        String value = text.strip();
        if (value.startsWith("{")) {
            if (structure(value) instanceof ObjectNode object) {
                return object;
            }
            throw new BadInputException("expected one JSON object");
        }
        ObjectNode tree = NODES.objectNode();
        if (!value.contains("=")) {
            BadInputException.require(!value.isEmpty(), "the value is empty");
            return tree.set(bareKey, scalar(value));
        }
        var pairs = new LinkedHashMap<String, List<String>>();
        List<String> values = null;
        int position = 0;
        for (String piece : split(value)) {
            position++;
            int equals = piece.indexOf('=');
            if (equals > 0) {
                String key = piece.substring(0, equals).strip();
                values = new ArrayList<>(List.of(piece.substring(equals + 1)));
                BadInputException.require(pairs.put(key, values) == null, "'" + key + "' is given twice");
            } else if (values != null
                    && scalar(piece).isNumber()
                    && scalar(values.getLast()).isNumber()) {
                values.add(piece);
            } else {
                // Not quoted, as it may be the tail of a secret.
                throw new BadInputException("part " + position + " is not of the form key=value");
            }
        }
        pairs.forEach((key, texts) -> put(
                tree,
                key,
                texts.size() == 1
                        ? value(texts.getFirst())
                        : NODES.arrayNode()
                                .addAll(texts.stream().map(OptionText::scalar).toList())));
        return tree;
    }

    /** One value: a list or an object in brackets, quoted text, or a scalar. */
    public static JsonNode value(String text) {
        String value = text.strip();
        return !value.isEmpty() && "[{\"'".indexOf(value.charAt(0)) >= 0 ? structure(value) : scalar(value);
    }

    /** A number keeps its digits, so that a name or key that looks like one reads back unchanged. */
    private static JsonNode scalar(String text) {
        String value = text.strip();
        return switch (value) {
            case "", "null", "~" -> NODES.nullNode();
            case "true", "True" -> NODES.booleanNode(true);
            case "false", "False" -> NODES.booleanNode(false);
            default -> {
                if (!NUMBER.matcher(value).matches()) {
                    yield NODES.stringNode(value);
                }
                yield value.contains(".")
                        ? NODES.numberNode(new BigDecimal(value))
                        : NODES.numberNode(Long.parseLong(value));
            }
        };
    }

    /** JSON, or failing that YAML, whose parser is much slower to start. */
    public static JsonNode structure(String text) {
        try {
            return JsonMapper.shared().readTree(text);
        } catch (JacksonException notJson) {
            try {
                return YAMLMapper.shared().readTree(text);
            } catch (JacksonException notYaml) {
                // The parsers' own messages quote the text, which may hold a secret.
                boolean json = text.stripLeading().matches("(?s)[\\[{\\s]+\".*");
                TokenStreamLocation place = (json ? notJson : notYaml).getLocation();
                throw new BadInputException("not valid JSON or YAML, or nested too deeply"
                        + (place == null
                                ? ""
                                : ", near line " + place.getLineNr() + ", column " + place.getColumnNr()));
            }
        }
    }

    /** At the commas that are outside brackets and quoted values. */
    private static List<String> split(String text) {
        var pieces = new ArrayList<String>();
        int depth = 0;
        int start = 0;
        char quote = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (quote != 0) {
                quote = c == quote && text.charAt(i - 1) != '\\' ? 0 : quote;
            } else if ((c == '"' || c == '\'') && (depth > 0 || (i > 0 && text.charAt(i - 1) == '='))) {
                quote = c;
            } else if (c == '[' || c == '{') {
                depth++;
            } else if (c == ']' || c == '}') {
                depth = Math.max(0, depth - 1);
            } else if (c == ',' && depth == 0) {
                pieces.add(text.substring(start, i));
                start = i + 1;
            }
        }
        BadInputException.require(depth == 0 && quote == 0, "a bracket or a quote is not closed");
        pieces.add(text.substring(start));
        return pieces;
    }

    /** Sets a key such as {@code extras.body.stop[0]}, which must not have a value yet. */
    private static void put(ObjectNode tree, String key, JsonNode value) {
        update(tree, key, old -> {
            BadInputException.require(old.isMissingNode() || old.isNull(), "'" + key + "' is given twice");
            return value;
        });
    }

    /** Replaces what a nested key holds, and makes the objects and lists on the way to it. */
    static void update(ObjectNode tree, String key, UnaryOperator<JsonNode> change) {
        List<MatchResult> parts = KEY_PART.matcher(key).results().toList();
        BadInputException.require(
                !parts.isEmpty()
                        && parts.size() <= MAX_KEY_DEPTH
                        && parts.getLast().end() == key.length(),
                "'" + key + "' is not a valid key");
        var _ = updated(tree, parts, key, change);
    }

    private static JsonNode updated(
            JsonNode node, List<MatchResult> parts, String key, UnaryOperator<JsonNode> change) {
        if (parts.isEmpty()) {
            return change.apply(node);
        }
        String name = parts.getFirst().group(1);
        List<MatchResult> rest = parts.subList(1, parts.size());
        JsonNode holder =
                node.isMissingNode() || node.isNull() ? (name != null ? NODES.objectNode() : NODES.arrayNode()) : node;
        if (name != null && holder instanceof ObjectNode object) {
            return object.set(name, updated(object.path(name), rest, key, change));
        }
        if (name == null && holder instanceof ArrayNode list) {
            int index = Integer.parseInt(parts.getFirst().group(2));
            while (list.size() <= index) {
                list.addNull();
            }
            return list.set(index, updated(list.get(index), rest, key, change));
        }
        throw new BadInputException("'" + key + "' does not fit the value given before it");
    }
}
