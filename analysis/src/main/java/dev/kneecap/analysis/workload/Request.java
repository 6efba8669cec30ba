package dev.kneecap.analysis.workload;

import org.jspecify.annotations.Nullable;

/**
 * One request to send.
 *
 * @param promptTokens the whole prompt, with any shared prefix and earlier turns
 * @param outputTokens the reply length to ask for, or {@link #UNLIMITED}
 * @param arrivalSeconds when a trace sent it, counted from the trace's first request; 0 outside a trace
 * @param content what the prompt holds, where more than its length is given
 * @param next the conversation's next turn, which is sent once this one has been answered
 */
public record Request(
        int promptTokens,
        int outputTokens,
        double arrivalSeconds,
        @Nullable Content content,
        @Nullable Turn next) {

    /** The server decides where the reply ends. */
    public static final int UNLIMITED = 0;

    /** The longest prompt or reply that is accepted, well above any model's context. */
    public static final int MAX_TOKENS = 100_000_000;

    public static Request of(int promptTokens, int outputTokens) {
        return new Request(promptTokens, outputTokens, 0, null, null);
    }

    /** A later turn, and the user's pause before it. */
    public record Turn(double delaySeconds, Request request) {}
}
