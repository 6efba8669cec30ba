package dev.kneecap.load.client.reply;

/**
 * How many tokens a server's chunks hold. Most servers give usage only at the end, so a stream that was cut off has
 * none, and counting its chunks would short-change a server that sends several tokens in each.
 */
final class TokenEstimates {
    private long chunks;
    private long tokens;

    void learn(int replyChunks, int replyTokens) {
        chunks += replyChunks;
        tokens += replyTokens;
    }

    int tokensIn(int uncountedChunks) {
        return chunks == 0 ? uncountedChunks : (int) Math.round((double) uncountedChunks * tokens / chunks);
    }
}
