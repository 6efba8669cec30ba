package dev.kneecap.kernels.attention;

import java.lang.foreign.MemorySegment;

/**
 * The sequences of one decode step. The arrays are not copied, so a caller can update them between steps without
 * allocating; each kernel call checks them again.
 */
public final class DecodeBatch {
    private final int[] lengths;
    private final int[][] blockTables;

    /**
     * @param lengths each sequence's tokens in the cache, the newest included
     * @param blockTables each sequence's blocks in token order; entries past its length are ignored
     */
    public DecodeBatch(int[] lengths, int[][] blockTables) {
        if (lengths.length != blockTables.length) {
            throw new IllegalArgumentException(
                    lengths.length + " lengths do not match " + blockTables.length + " block tables");
        }
        this.lengths = lengths;
        this.blockTables = blockTables;
    }

    int size() {
        return lengths.length;
    }

    int length(int sequence) {
        return lengths[sequence];
    }

    int block(int sequence, int index) {
        return blockTables[sequence][index];
    }

    /** What every kernel checks before it writes anything. */
    void check(PagedKvCache cache, MemorySegment queries, MemorySegment output) {
        AttentionShape shape = cache.shape();
        long bytes = (long) size() * shape.queryFloats() * Float.BYTES;
        if (queries.byteSize() != bytes || output.byteSize() != bytes) {
            throw new IllegalArgumentException("queries and output must each be " + bytes + " bytes, not "
                    + queries.byteSize() + " and " + output.byteSize());
        }
        for (int sequence = 0; sequence < size(); sequence++) {
            int length = lengths[sequence];
            int[] table = blockTables[sequence];
            if (length < 1 || shape.blocksFor(length) > table.length) {
                throw new IllegalArgumentException("sequence " + sequence + " has length " + length
                        + ", but its block table holds from 1 to " + (long) table.length * shape.blockSize()
                        + " tokens");
            }
            for (int i = 0; i < shape.blocksFor(length); i++) {
                cache.checkBlock(table[i]);
            }
        }
    }
}
