package dev.kneecap.load.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.time.Instant;

/** One request's reply in the OpenAI protocol. The event of a token is encoded once, and then only copied. */
final class ReplyFormat {
    /** One token in the usual vocabularies, so a reply sent back as an earlier turn keeps its length. */
    private static final String TOKEN = " word";

    private final CompletionRequest request;
    private final boolean runningUsage;
    /** The start of every object, up to its list of choices. */
    private final String opening;

    private final byte[] tokenEvent;

    /** The model's name is given as a JSON string, in quotes. */
    ReplyFormat(CompletionRequest request, long id, String modelJson) {
        this.request = request;
        runningUsage = request.delivery() == CompletionRequest.Delivery.STREAM_WITH_RUNNING_USAGE;
        String chatObject =
                request.delivery() == CompletionRequest.Delivery.WHOLE ? "chat.completion" : "chat.completion.chunk";
        opening = "{\"id\":\"" + (request.chat() ? "chatcmpl-" : "cmpl-") + id
                + "\",\"object\":\"" + (request.chat() ? chatObject : "text_completion")
                + "\",\"created\":" + Instant.now().getEpochSecond()
                + ",\"model\":" + modelJson + ",\"choices\":";
        tokenEvent = eventStart(tokenDelta(), "null");
    }

    /** The reply to a request that is not streamed. */
    String whole() {
        String text = "\"" + TOKEN.repeat(request.outputTokens()) + "\"";
        String content =
                request.chat() ? "\"message\":{\"role\":\"assistant\",\"content\":" + text + "}" : "\"text\":" + text;
        return opening + choices(content, finishReason()) + usage(request.outputTokens()) + "}";
    }

    /** The events of the tokens after the first {@code sent}, up to {@code tokens} in all, with what opens or ends a stream. */
    Buffer events(int sent, int tokens) {
        Buffer out = Buffer.buffer((tokens - sent) * (tokenEvent.length + 100));
        if (sent == 0 && request.chat()) {
            append(out, eventStart("\"delta\":{\"role\":\"assistant\",\"content\":\"\"}", "null"), 0);
        }
        for (int token = sent + 1; token <= tokens; token++) {
            append(out, token < request.outputTokens() ? tokenEvent : eventStart(tokenDelta(), finishReason()), token);
        }
        if (tokens == request.outputTokens()) {
            if (request.delivery() != CompletionRequest.Delivery.STREAM) {
                out.appendString("data: " + opening + "[]" + usage(tokens) + "}\n\n");
            }
            out.appendString("data: [DONE]\n\n");
        }
        return out;
    }

    private void append(Buffer out, byte[] eventStart, int tokens) {
        out.appendBytes(eventStart).appendString(runningUsage ? usage(tokens) + "}\n\n" : "}\n\n");
    }

    private byte[] eventStart(String content, String finishReason) {
        return ("data: " + opening + choices(content, finishReason)).getBytes(UTF_8);
    }

    private String tokenDelta() {
        return request.chat() ? "\"delta\":{\"content\":\"" + TOKEN + "\"}" : "\"text\":\"" + TOKEN + "\"";
    }

    private static String choices(String content, String finishReason) {
        return "[{\"index\":0," + content + ",\"finish_reason\":" + finishReason + "}]";
    }

    private String finishReason() {
        return request.chat() && !request.limited() ? "\"stop\"" : "\"length\"";
    }

    private String usage(int tokens) {
        return ",\"usage\":{\"prompt_tokens\":" + request.promptTokens() + ",\"completion_tokens\":" + tokens
                + ",\"total_tokens\":" + (request.promptTokens() + tokens) + "}";
    }
}
