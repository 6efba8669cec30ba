package dev.kneecap.analysis.point;

import org.jspecify.annotations.Nullable;

/**
 * The server's own view of a point's window. A figure is null where the server does not give it.
 *
 * @param running the requests in the batch
 * @param waiting the requests in the server's queue
 * @param kvUsage the share of the KV pool in use, from 0 to 1
 * @param recomputedTokens the tokens that preemptions threw away
 * @param promptTokens how far the server's own counter moved
 * @param generatedTokens how far the server's own counter moved
 * @param cachedTokens those of the prompt tokens that a simulated server found in its prefix cache
 */
public record ServerStats(
        @Nullable Gauge running,
        @Nullable Gauge waiting,
        @Nullable Gauge kvUsage,
        @Nullable Long preemptions,
        @Nullable Long recomputedTokens,
        @Nullable Long promptTokens,
        @Nullable Long generatedTokens,
        @Nullable Long cachedTokens) {
    /** With nothing known of a prefix cache. */
    public ServerStats(
            @Nullable Gauge running,
            @Nullable Gauge waiting,
            @Nullable Gauge kvUsage,
            @Nullable Long preemptions,
            @Nullable Long recomputedTokens,
            @Nullable Long promptTokens,
            @Nullable Long generatedTokens) {
        this(running, waiting, kvUsage, preemptions, recomputedTokens, promptTokens, generatedTokens, null);
    }

    public static final ServerStats UNKNOWN = new ServerStats(null, null, null, null, null, null, null);

    /** The mean is weighted by time. */
    public record Gauge(double mean, double max) {}
}
