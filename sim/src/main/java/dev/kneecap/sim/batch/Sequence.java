package dev.kneecap.sim.batch;

import dev.kneecap.sim.prefix.PrefixCache;
import org.jspecify.annotations.Nullable;

/** A request inside the server. While it decodes, its counts stand still and {@link DecodeBatch} keeps them. */
public final class Sequence {
    final int id;
    final int promptTokens;
    final int outputTokens;

    /** Null if it takes no part in the prefix cache. */
    final PrefixCache.@Nullable Claim claim;

    /** When it has passed the front end. */
    double readySeconds;

    /** The prompt tokens that its last admission found cached. */
    int cachedTokens;

    /** Whether it decodes with its sliding window full. */
    boolean sliding;

    /** Its turn among all that have joined the decode batch. */
    long joinedTurn;

    int generated;
    /** The tokens that have KV entries, or that will once the step in flight ends. */
    int computed;

    double firstTokenSeconds;
    double lastTokenSeconds;
    double stallSeconds = Double.NaN;

    /** The steps that had been completed when it last joined the decode batch. */
    long joinedStep;
    /** Its place in the decode batch's heap; negative while it is not in that batch. */
    int heapIndex = -1;

    @Nullable
    Sequence earlier;

    @Nullable
    Sequence later;

    Sequence(int id, int promptTokens, int outputTokens, PrefixCache.@Nullable Claim claim) {
        this.id = id;
        this.claim = claim;
        this.promptTokens = promptTokens;
        this.outputTokens = outputTokens;
    }

    int tokens() {
        return promptTokens + generated;
    }

    void sawGap(double seconds) {
        stallSeconds = stallSeconds > seconds ? stallSeconds : seconds;
    }
}
