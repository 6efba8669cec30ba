package dev.kneecap.sim.catalogue;

import java.math.BigInteger;

/**
 * Which of a model's layers see only the latest tokens. The layers are counted in groups of one size, as few as keep
 * the proportion: Gemma 2 has one group of each kind.
 */
public record SlidingWindow(int tokens, int windowedGroups, int fullGroups) {
    public static final SlidingWindow NONE = new SlidingWindow(Integer.MAX_VALUE, 0, 1);

    static SlidingWindow of(int tokens, int windowedLayers, int layers) {
        int size = BigInteger.valueOf(windowedLayers)
                .gcd(BigInteger.valueOf(layers))
                .intValue();
        return windowedLayers == 0
                ? NONE
                : new SlidingWindow(tokens, windowedLayers / size, (layers - windowedLayers) / size);
    }

    public int groups() {
        return windowedGroups + fullGroups;
    }

    /** The tokens of a context that are attended to, summed over the groups. */
    public long attended(int contextTokens) {
        return (long) fullGroups * contextTokens + (long) windowedGroups * Math.min(contextTokens, tokens);
    }

    /** The pages that a context takes, a page being one group's part of a block. A window reuses its own. */
    public long pages(int contextTokens, int blockSize) {
        long full = (long) fullGroups * Math.ceilDiv(contextTokens, blockSize);
        return windowedGroups == 0
                ? full
                : full + (long) windowedGroups * Math.ceilDiv(Math.min(contextTokens, tokens), blockSize);
    }

    /** The pairs of a chunk's token and a token that it attends to, in the mean layer. */
    public double pairs(int computed, int chunk) {
        double full = chunk * (computed + (chunk + 1) / 2.0);
        if (windowedGroups == 0) {
            return full;
        }
        int growing = Math.clamp((long) tokens - computed, 0, chunk);
        double windowed = growing * (computed + (growing + 1) / 2.0) + (double) (chunk - growing) * tokens;
        return (fullGroups * full + windowedGroups * windowed) / groups();
    }
}
