package dev.kneecap.load.client.reply;

import dev.kneecap.analysis.workload.Request;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a chunk the plain way. It defines what a chunk means, and takes those that {@link ChunkScanner} declines. */
final class ChunkTree {
    static final JsonMapper JSON = new JsonMapper();

    private ChunkTree() {}

    /** Null if the text is not one JSON object. */
    static @Nullable Chunk read(String text) {
        try {
            JsonNode document = JSON.readTree(text);
            return document.isObject() ? read(document) : null;
        } catch (JacksonException notJson) {
            return null;
        }
    }

    private static Chunk read(JsonNode document) {
        JsonNode choice = document.path("choices").path(0);
        JsonNode delta = choice.path("delta").isObject() ? choice.path("delta") : choice.path("message");
        JsonNode usage = document.hasNonNull("usage") ? document.path("usage") : choice.path("usage");
        boolean failed = isFilled(document.path("error"))
                || text(document.path("object")).equals("error");
        return new Chunk(
                either(
                        either(text(delta.path("reasoning_content")), text(delta.path("reasoning"))),
                        thinking(delta.path("content"))),
                either(either(content(delta.path("content")), text(choice.path("text"))), text(delta.path("refusal"))),
                isFilled(delta.path("tool_calls")),
                !choice.isMissingNode(),
                text(choice.path("finish_reason")),
                count(usage.path("prompt_tokens")),
                count(usage.path("completion_tokens")),
                count(usage.path("completion_tokens_details").path("reasoning_tokens")),
                count(usage.path("prompt_tokens_details").path("cached_tokens")),
                failed ? ServerError.of(document) : null);
    }

    /** vLLM sends its reasoning under both names. */
    static String either(String first, String second) {
        return first.isEmpty() ? second : first;
    }

    private static String content(JsonNode value) {
        return value.isArray()
                ? value.valueStream().map(part -> text(part.path("text"))).collect(Collectors.joining())
                : text(value);
    }

    /** Mistral sends reasoning as parts of the content. */
    private static String thinking(JsonNode parts) {
        return parts.isArray()
                ? parts.valueStream()
                        .map(part -> content(part.path("thinking")))
                        .collect(Collectors.joining())
                : "";
    }

    private static String text(JsonNode value) {
        return value.isString() ? value.stringValue() : "";
    }

    static int count(JsonNode value) {
        boolean usable = value.isNumber() && value.canConvertToInt() && value.intValue() >= 0;
        return usable && value.intValue() <= Request.MAX_TOKENS ? value.intValue() : Chunk.UNKNOWN;
    }

    static boolean isFilled(JsonNode value) {
        return value.isString() ? !value.stringValue().isEmpty() : !value.isEmpty() || value.asBoolean(false);
    }
}
