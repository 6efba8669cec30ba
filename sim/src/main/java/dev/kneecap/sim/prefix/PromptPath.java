package dev.kneecap.sim.prefix;

/**
 * A prompt as a chain of pieces. A piece's key stands for all the text up to its end, so two prompts share exactly
 * their equal keys. The last piece is the conversation's own: it has no end, and takes the replies and later turns.
 */
public final class PromptPath {
    private final long[] keys;
    private final int[] endTokens;

    PromptPath(long[] keys, int[] endTokens) {
        this.keys = keys;
        this.endTokens = endTokens;
    }

    public int pieces() {
        return keys.length;
    }

    public long key(int piece) {
        return keys[piece];
    }

    public int endToken(int piece) {
        return endTokens[piece];
    }
}
