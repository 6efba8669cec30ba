package dev.kneecap.sim.batch;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.sim.catalogue.SlidingWindow;
import java.util.Optional;

/**
 * The scheduler's settings, under vLLM's names.
 *
 * @param kvBlocks the pool's size; one block is a placeholder that is never handed out
 * @param watermark the share of the pool that an admission must leave free, unless nothing else is running
 */
public record SchedulerConfig(
        int maxNumSeqs,
        int maxNumBatchedTokens,
        int blockSize,
        int kvBlocks,
        double watermark,
        int maxModelLen,
        boolean chunkedPrefill,
        SlidingWindow window) {

    public SchedulerConfig {
        BadInputException.require(kvBlocks >= 2, "kv_blocks must be at least 2, since one is a placeholder");
        BadInputException.require(
                chunkedPrefill || maxNumBatchedTokens >= maxModelLen,
                "without chunked prefill, max_num_batched_tokens (%d) must be at least max_model_len (%d)"
                        .formatted(maxNumBatchedTokens, maxModelLen));
    }

    /** For a model with full attention. */
    public SchedulerConfig(
            int maxNumSeqs,
            int maxNumBatchedTokens,
            int blockSize,
            int kvBlocks,
            double watermark,
            int maxModelLen,
            boolean chunkedPrefill) {
        this(
                maxNumSeqs,
                maxNumBatchedTokens,
                blockSize,
                kvBlocks,
                watermark,
                maxModelLen,
                chunkedPrefill,
                SlidingWindow.NONE);
    }

    long usablePages() {
        return (long) usableBlocks() * window.groups();
    }

    public int usableBlocks() {
        return kvBlocks - 1;
    }

    /** Why the request could never be served, whatever else is running. */
    public Optional<String> refusal(int promptTokens, int outputTokens) {
        long tokens = (long) promptTokens + outputTokens;
        if (promptTokens < 1 || outputTokens < 1) {
            return Optional.of("a request needs at least one prompt token and one output token");
        }
        if (tokens > maxModelLen) {
            return Optional.of("%d prompt and %d output tokens exceed max_model_len (%d)"
                    .formatted(promptTokens, outputTokens, maxModelLen));
        }
        // The last token is never fed back, so it takes no room.
        if (window.pages((int) tokens - 1, blockSize) > usablePages()) {
            return Optional.of("%d prompt and %d output tokens can never fit in the KV pool (%d tokens)"
                    .formatted(promptTokens, outputTokens, (long) usableBlocks() * blockSize));
        }
        return Optional.empty();
    }
}
