package dev.kneecap.load.client.reply;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Reads an ordinary chunk in one pass over its bytes, and builds nothing but its text. It declines anything unusual,
 * such as an error, a tool call, a repeated key or broken JSON; whatever it accepts, it reads as {@link ChunkTree} does.
 */
final class ChunkScanner extends JsonCursor {
    private static final Keys TOP = new Keys("choices", "usage", "error", "object");
    private static final Keys CHOICE = new Keys("delta", "text", "finish_reason", "message", "usage");
    private static final Keys DELTA = new Keys("content", "reasoning_content", "reasoning", "tool_calls", "refusal");
    private static final Keys USAGE =
            new Keys("prompt_tokens", "completion_tokens", "prompt_tokens_details", "completion_tokens_details");
    private static final Keys CACHED = new Keys("cached_tokens");
    private static final Keys REASONED = new Keys("reasoning_tokens");
    private static final byte[] ERROR = "\"error\"".getBytes(StandardCharsets.US_ASCII);

    private String content = "";
    private String text = "";
    private String reasoningContent = "";
    private String reasoning = "";
    private String finishReason = "";
    private boolean hasChoice;
    private int promptTokens;
    private int completionTokens;
    private int reasoningTokens;
    private int cachedTokens;

    /** Null if it declines. */
    @Nullable
    Chunk read(byte[] bytes, int from, int to) {
        start(bytes, from, to);
        content = text = reasoningContent = reasoning = finishReason = "";
        hasChoice = false;
        promptTokens = completionTokens = reasoningTokens = cachedTokens = Chunk.UNKNOWN;
        top();
        return isCleanEnd()
                ? new Chunk(
                        ChunkTree.either(reasoningContent, reasoning),
                        ChunkTree.either(content, text),
                        false,
                        hasChoice,
                        finishReason,
                        promptTokens,
                        completionTokens,
                        reasoningTokens,
                        cachedTokens,
                        null)
                : null;
    }

    private void top() {
        int seen = 0;
        for (boolean more = open('{', '}'); more; more = next('}')) {
            int key = key(TOP);
            seen = once(seen, key);
            switch (key) {
                case 0 -> choices();
                case 1 -> usage();
                case 2 -> declineUnless(takeNull());
                case 3 -> {
                    declineUnless(!take(ERROR));
                    skipPlainString();
                }
                default -> skipValue(0);
            }
        }
    }

    private void choices() {
        if (takeNull() || !open('[', ']')) {
            return;
        }
        hasChoice = true;
        int seen = 0;
        for (boolean more = open('{', '}'); more; more = next('}')) {
            int key = key(CHOICE);
            seen = once(seen, key);
            switch (key) {
                case 0 -> delta();
                case 1 -> text = string();
                case 2 -> finishReason = string();
                case 3, 4 -> declineUnless(takeNull());
                default -> skipValue(0);
            }
        }
        declineUnless(!next(']'));
    }

    private void delta() {
        int seen = 0;
        for (boolean more = !takeNull() && open('{', '}'); more; more = next('}')) {
            int key = key(DELTA);
            seen = once(seen, key);
            switch (key) {
                case 0 -> content = string();
                case 1 -> reasoningContent = string();
                case 2 -> reasoning = string();
                case 3 -> declineUnless(takeNull() || !open('[', ']'));
                case 4 -> declineUnless(takeNull());
                default -> skipValue(0);
            }
        }
    }

    private void usage() {
        int seen = 0;
        for (boolean more = !takeNull() && open('{', '}'); more; more = next('}')) {
            int key = key(USAGE);
            seen = once(seen, key);
            switch (key) {
                case 0 -> promptTokens = count();
                case 1 -> completionTokens = count();
                case 2 -> cachedTokens = detail(CACHED);
                case 3 -> reasoningTokens = detail(REASONED);
                default -> skipValue(0);
            }
        }
    }

    private int detail(Keys wanted) {
        int found = Chunk.UNKNOWN;
        for (boolean more = !takeNull() && open('{', '}'); more; more = next('}')) {
            if (key(wanted) == 0) {
                found = count();
            } else {
                skipValue(0);
            }
        }
        return found;
    }

    private int count() {
        return takeNull() ? Chunk.UNKNOWN : smallInteger();
    }

    private int once(int seen, int key) {
        int bit = key == OTHER_KEY ? 0 : 1 << key;
        declineUnless((seen & bit) == 0);
        return seen | bit;
    }
}
