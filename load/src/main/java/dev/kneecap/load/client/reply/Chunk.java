package dev.kneecap.load.client.reply;

import org.jspecify.annotations.Nullable;

/**
 * What one event of a stream says, or one whole reply that was not streamed. Only the first choice is read.
 *
 * @param toolCall whether it holds part of a tool call, which is output though it is not text
 * @param finishReason empty if there is none
 * @param reasoningTokens those of the completion tokens that were reasoning, streamed or not
 * @param error the server's complaint, if the chunk is one
 */
record Chunk(
        String reasoning,
        String content,
        boolean toolCall,
        boolean hasChoice,
        String finishReason,
        int promptTokens,
        int completionTokens,
        int reasoningTokens,
        int cachedTokens,
        @Nullable ServerError error) {

    /** In place of a count that the server did not give. */
    static final int UNKNOWN = -1;

    boolean hasOutput() {
        return !content.isEmpty() || toolCall;
    }

    boolean hasTokens() {
        return hasOutput() || !reasoning.isEmpty();
    }
}
