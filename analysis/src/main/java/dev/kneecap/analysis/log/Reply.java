package dev.kneecap.analysis.log;

import org.jspecify.annotations.Nullable;

/**
 * What came back for a request.
 *
 * @param outputTokens the tokens that arrived, never the length asked for
 * @param streamSeconds from the first token to the last; 0 if there were fewer than two chunks
 * @param stallSeconds the longest gap after the first token, counting one still open when the request was cut off;
 *     NaN if there was no gap
 * @param failure present exactly when the status is {@code ERRORED}
 * @param wire what only a reply that came over a network has
 */
public record Reply(
        Status status,
        int promptTokens,
        int outputTokens,
        double streamSeconds,
        double stallSeconds,
        @Nullable Failure failure,
        @Nullable Wire wire) {

    /** Why a request failed; {@code httpStatus} is 0 if the failure had none. */
    public record Failure(int httpStatus, String message) {}

    /**
     * The details of a reply that came over a network.
     *
     * @param chunks the events that carried tokens; a reply that was not streamed is one
     * @param firstChunkTokens the tokens in the first of them; estimated where the server does not say
     * @param reasoningSeconds from the first token to the first that was not reasoning; NaN if none came
     * @param cachedTokens the prompt tokens that the server found in its prefix cache; -1 if it does not say
     * @param estimated whether the token counts are ours, because the server sent no usage
     * @param words in the output, reasoning included
     * @param characters in the output, reasoning included
     * @param text the start of the output, reasoning included
     */
    public record Wire(
            int chunks,
            int firstChunkTokens,
            double reasoningSeconds,
            int cachedTokens,
            boolean estimated,
            int words,
            int characters,
            String text) {}

    /** A request that ended with no token. */
    public static Reply empty(Status status, int promptTokens, @Nullable Failure failure) {
        return new Reply(status, promptTokens, 0, 0, Double.NaN, failure, null);
    }
}
