package dev.kneecap.load.client.request;

import dev.kneecap.analysis.workload.Request;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.RequestFormat;
import io.vertx.core.buffer.Buffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Puts conversations into the bodies of one format. All that is the same in each is serialized once. */
public final class RequestBodies {
    private static final int PUNCTUATION_BYTES = 48;

    private final boolean chat;
    private final int defaultMaxTokens;
    /** The object's opening, for a request that has an output length and for one that has none. */
    private final byte[] exactHead;

    private final byte[] openEndedHead;
    /** Null if the extra body has set or removed it. */
    private final @Nullable String limitField;

    public RequestBodies(ClientConfig config, String model, RequestFormat format) {
        chat = format == RequestFormat.CHAT;
        defaultMaxTokens = config.maxTokens();
        ObjectNode common = JsonNodeFactory.instance.objectNode().put("model", model);
        boolean stream = config.body().path("stream").asBoolean(config.stream());
        common.put("stream", stream);
        if (stream) {
            common.putObject("stream_options").put("include_usage", true).put("continuous_usage_stats", true);
        }
        exactHead = head(common.deepCopy().put("ignore_eos", true), config.body());
        openEndedHead = head(common, config.body());
        String field = chat ? "max_completion_tokens" : "max_tokens";
        limitField = config.body().has(field) ? null : "\"" + field + "\":";
    }

    private static byte[] head(ObjectNode ours, ObjectNode extra) {
        merge(ours, extra);
        String object = ours.toString();
        return (object.substring(0, object.length() - 1) + (ours.isEmpty() ? "" : ","))
                .getBytes(StandardCharsets.UTF_8);
    }

    private static void merge(ObjectNode into, ObjectNode extra) {
        extra.forEachEntry((key, value) -> {
            if (value.isNull()) {
                into.remove(key);
            } else if (value instanceof ObjectNode nested) {
                merge(into.get(key) instanceof ObjectNode ours ? ours : into.putObject(key), nested);
            } else {
                into.set(key, value);
            }
        });
    }

    /** Moves the conversation on to its next turn. */
    public Buffer next(Conversation conversation, Request request) {
        List<Conversation.Message> messages = conversation.speak();
        boolean exact = request.outputTokens() != Request.UNLIMITED;
        int size = exactHead.length + 2 * PUNCTUATION_BYTES;
        for (Conversation.Message message : messages) {
            size += message.escapedText().length + PUNCTUATION_BYTES;
        }
        Buffer body = Buffer.buffer(size).appendBytes(exact ? exactHead : openEndedHead);
        int limit = exact ? request.outputTokens() : defaultMaxTokens;
        if (limitField != null && limit != Request.UNLIMITED) {
            body.appendString(limitField + limit + ",");
        }
        return chat ? appendMessages(body, messages) : appendPrompt(body, messages);
    }

    private static Buffer appendMessages(Buffer body, List<Conversation.Message> messages) {
        String before = "\"messages\":[";
        for (Conversation.Message message : messages) {
            body.appendString(before + "{\"role\":\"" + message.role().key() + "\",\"content\":\"")
                    .appendBytes(message.escapedText());
            before = "\"},";
        }
        return body.appendString("\"}]}");
    }

    private static Buffer appendPrompt(Buffer body, List<Conversation.Message> messages) {
        body.appendString("\"prompt\":\"");
        boolean first = true;
        for (Conversation.Message message : messages) {
            byte[] text = message.escapedText();
            // Made-up text brings its own space, and a second one would be a token more.
            if (!first && text.length > 0 && text[0] != ' ') {
                body.appendByte((byte) ' ');
            }
            body.appendBytes(text);
            first = false;
        }
        return body.appendString("\"}");
    }
}
