package dev.kneecap.sim.batch;

/** Counts the KV pool's blocks. Without a prefix cache, it does not matter which ones a sequence holds. */
final class BlockPool {
    private final int blockSize;
    private final int size;
    private int free;

    BlockPool(SchedulerConfig config) {
        blockSize = config.blockSize();
        size = config.usableBlocks();
        free = size;
    }

    int blocksFor(int tokens) {
        return Math.ceilDiv(tokens, blockSize);
    }

    int free() {
        return free;
    }

    int used() {
        return size - free;
    }

    void take(long blocks) {
        if (blocks > free) {
            throw new IllegalStateException(blocks + " blocks were taken from a pool with " + free);
        }
        free -= (int) blocks;
    }

    void release(int blocks) {
        free += blocks;
    }
}
