package dev.kneecap.analysis.search;

/**
 * The most that a whole run may use. On a simulated target the time is simulated.
 *
 * @param replyTokens what is set aside for a reply of no stated length, until it ends
 */
public record Budget(double seconds, long tokens, int replyTokens) {
    public static final int ASSUMED_REPLY_TOKENS = 4096;
    public static final Budget UNLIMITED = new Budget(Double.POSITIVE_INFINITY, Long.MAX_VALUE);

    public Budget(double seconds, long tokens) {
        this(seconds, tokens, ASSUMED_REPLY_TOKENS);
    }
}
