package dev.kneecap.sim.batch;

import dev.kneecap.sim.catalogue.SlidingWindow;
import dev.kneecap.sim.prefix.PrefixCache;

/**
 * Counts the KV pool's pages; without a sliding window a page is a block. Which ones a sequence holds matters only to
 * the prefix cache, whose idle blocks count as free and are the last free ones to be taken.
 */
final class BlockPool {
    final PrefixCache cache;

    private final int blockSize;
    private final SlidingWindow window;
    private final long size;
    private long free;

    BlockPool(SchedulerConfig config) {
        blockSize = config.blockSize();
        window = config.window();
        cache = new PrefixCache(blockSize);
        size = config.usablePages();
        free = size;
    }

    long pagesFor(int tokens) {
        return window.pages(tokens, blockSize);
    }

    /** The free pages that a waiting sequence needs for all its tokens. */
    long pagesToAdmit(Sequence sequence) {
        return pagesFor(sequence.tokens()) - (sequence.claim == null ? 0 : sequence.claim.blocksHeldByOthers());
    }

    long free() {
        return free;
    }

    long used() {
        return size - free;
    }

    void take(long pages) {
        if (pages > free) {
            throw new IllegalStateException(pages + " pages were taken from a pool with " + free);
        }
        free -= pages;
        cache.shrinkTo(free);
    }

    /** Gives a sequence those of its leading blocks that are cached. */
    void takeCached(Sequence sequence) {
        if (sequence.claim != null) {
            long idle = cache.idleBlocks();
            sequence.computed = sequence.claim.acquire() * blockSize;
            free -= idle - cache.idleBlocks();
        }
    }

    void release(long pages) {
        free += pages;
    }

    void release(Sequence sequence) {
        free += pagesFor(sequence.computed);
        if (sequence.claim != null) {
            sequence.claim.extendTo(sequence.computed);
            free -= sequence.claim.release();
        }
        sequence.computed = 0;
    }
}
