package dev.kneecap.load.serve;

import dev.kneecap.load.text.Tokenizer;
import dev.kneecap.sim.batch.SchedulerConfig;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What the simulator needs of a request to either completion route. Fields that only choose the words, such as the
 * model and the temperature, are passed over.
 *
 * @param limited whether the client chose {@code outputTokens}
 */
record CompletionRequest(boolean chat, int promptTokens, int outputTokens, boolean limited, Delivery delivery) {
    static final int MAX_NESTING = 64;
    /** Keys, values and brackets. Each takes tens of bytes once parsed, however few it took in the body. */
    private static final int MAX_JSON_TOKENS = 2_000_000;

    private static final int DEFAULT_CHAT_TOKENS = 256;
    /** The protocol's own default for that route. */
    private static final int DEFAULT_COMPLETION_TOKENS = 16;

    private static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_NESTING)
                    .maxTokenCount(MAX_JSON_TOKENS)
                    .build())
            .build());

    enum Delivery {
        WHOLE,
        STREAM,
        STREAM_THEN_USAGE,
        STREAM_WITH_RUNNING_USAGE
    }

    /** Reads a request that the scheduler can serve, or throws a {@link Refusal}. Any thread may call it. */
    static CompletionRequest parse(byte[] body, boolean chat, SchedulerConfig config) {
        JsonNode json = read(body);
        Refusal.require(positive(json, "n").orElse(1) == 1, "n must be 1");
        int promptTokens = chat ? messageTokens(json.path("messages")) : promptTokens(json.path("prompt"));
        Optional<Integer> limit = positive(json, "max_completion_tokens").or(() -> positive(json, "max_tokens"));
        int usual = chat ? DEFAULT_CHAT_TOKENS : DEFAULT_COMPLETION_TOKENS;
        int outputTokens = limit.orElse(Math.clamp(config.maxModelLen() - promptTokens, 1, usual));
        config.refusal(promptTokens, outputTokens).ifPresent(reason -> {
            throw new Refusal(Refusal.BAD_REQUEST, reason);
        });
        return new CompletionRequest(chat, promptTokens, outputTokens, limit.isPresent(), delivery(json));
    }

    private static JsonNode read(byte[] body) {
        try {
            JsonNode json = JSON.readTree(body);
            Refusal.require(json.isObject(), "the body must be a JSON object");
            return json;
        } catch (JacksonException e) {
            throw new Refusal(Refusal.BAD_REQUEST, "cannot read the body as JSON: " + e.getOriginalMessage());
        }
    }

    private static int messageTokens(JsonNode messages) {
        Refusal.require(messages.isArray() && !messages.isEmpty(), "messages must be a list of at least one message");
        int tokens = 0;
        for (JsonNode message : messages) {
            Refusal.require(message.isObject(), "each message must be an object");
            JsonNode content = message.path("content");
            if (content.isArray()) {
                for (JsonNode part : content) {
                    tokens += textTokens(part.path("text"), "only content parts with text are supported");
                }
            } else if (isGiven(content)) {
                tokens += textTokens(content, "a message's content must be a string or a list of parts");
            }
        }
        return tokens;
    }

    private static int promptTokens(JsonNode prompt) {
        JsonNode only =
                prompt.isArray() && prompt.size() == 1 && !prompt.path(0).isNumber() ? prompt.path(0) : prompt;
        return only.isArray() && only.valueStream().allMatch(JsonNode::isIntegralNumber)
                ? only.size()
                : textTokens(only, "prompt must be one string or one list of token ids");
    }

    private static int textTokens(JsonNode text, String otherwise) {
        Refusal.require(text.isString(), otherwise);
        return Tokenizer.bundled().count(text.stringValue());
    }

    private static Delivery delivery(JsonNode json) {
        JsonNode options = json.path("stream_options");
        if (!flag(json, "stream")) {
            return Delivery.WHOLE;
        }
        if (!flag(options, "include_usage")) {
            return Delivery.STREAM;
        }
        return flag(options, "continuous_usage_stats")
                ? Delivery.STREAM_WITH_RUNNING_USAGE
                : Delivery.STREAM_THEN_USAGE;
    }

    private static boolean flag(JsonNode json, String name) {
        JsonNode value = json.path(name);
        Refusal.require(!isGiven(value) || value.isBoolean(), name + " must be true or false");
        return value.booleanValue(false);
    }

    private static Optional<Integer> positive(JsonNode json, String name) {
        JsonNode value = json.path(name);
        if (!isGiven(value)) {
            return Optional.empty();
        }
        Refusal.require(value.intValue(0) > 0, name + " must be a whole number from 1 to " + Integer.MAX_VALUE);
        return Optional.of(value.intValue());
    }

    private static boolean isGiven(JsonNode value) {
        return !value.isMissingNode() && !value.isNull();
    }
}
