package dev.kneecap.load.client.reply;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * A server's complaint, in any of the shapes that servers give it.
 *
 * @param code its numeric code, which is usually an HTTP status; 0 if it has none
 * @param promptTokens the length of a prompt that was too long, where the server says; otherwise 0
 */
public record ServerError(String message, int code, int promptTokens) {
    /** The body of a failed response, which need not be JSON. */
    public static ServerError parse(String body) {
        try {
            JsonNode document = ChunkTree.JSON.readTree(body);
            return document.isObject() ? of(document) : new ServerError(body, 0, 0);
        } catch (JacksonException notJson) {
            return new ServerError(body, 0, 0);
        }
    }

    static ServerError of(JsonNode document) {
        JsonNode error = document.path("error").isObject() ? document.path("error") : document;
        String message = Stream.of("message", "error", "detail")
                .map(error::path)
                .filter(ChunkTree::isFilled)
                .findFirst()
                .map(ServerError::plain)
                .orElseGet(error::toString);
        String details = Stream.of("type", "code")
                .filter(error::hasNonNull)
                .map(key -> key + "=" + plain(error.path(key)))
                .collect(Collectors.joining(", "));
        return new ServerError(
                details.isEmpty() ? message : message + " (" + details + ")",
                Math.max(0, ChunkTree.count(error.path("code"))),
                Math.max(0, ChunkTree.count(error.path("n_prompt_tokens"))));
    }

    private static String plain(JsonNode value) {
        return value.isString() ? value.stringValue() : value.toString();
    }

    public String describe(int httpStatus) {
        return "HTTP " + httpStatus + (message.isBlank() ? "" : ": " + message);
    }
}
