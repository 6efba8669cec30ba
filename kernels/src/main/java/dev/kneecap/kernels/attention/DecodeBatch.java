package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.Operands;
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

    public int size() {
        return lengths.length;
    }

    public int length(int sequence) {
        return lengths[sequence];
    }

    public int block(int sequence, int index) {
        return blockTables[sequence][index];
    }

    /** What every kernel checks before it writes anything. */
    public void check(PagedKvCache cache, MemorySegment queries, MemorySegment output) {
        AttentionShape shape = cache.shape();
        Operands.checkSize("the queries", queries, (long) size() * shape.queryFloats());
        Operands.checkSize("the output", output, (long) size() * shape.queryFloats());
        for (int sequence = 0; sequence < size(); sequence++) {
            for (int i = 0, blocks = blocks(sequence, shape); i < blocks; i++) {
                cache.checkBlock(block(sequence, i));
            }
        }
    }

    /** The blocks that a sequence's tokens fill. Throws if its table does not have them. */
    public int blocks(int sequence, AttentionShape shape) {
        int length = lengths[sequence];
        int[] table = blockTables[sequence];
        if (length < 1 || shape.blocksFor(length) > table.length) {
            throw new IllegalArgumentException("sequence " + sequence + " has length " + length
                    + ", but its block table holds from 1 to " + (long) table.length * shape.blockSize() + " tokens");
        }
        return shape.blocksFor(length);
    }
}
