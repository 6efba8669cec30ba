package dev.kneecap.kernels.attention;

import java.lang.foreign.MemorySegment;

/**
 * Attention for one new token of each sequence, over the cache that the kernel was made for. A kernel owns its scratch
 * memory, so a call allocates nothing, and it serves one caller at a time.
 */
public interface DecodeAttention {
    /**
     * Computes {@code softmax(q K^T / sqrt(headSize)) V} for every query head.
     *
     * @param queries f32, {@code [sequences][queryHeads][headSize]}
     * @param output the same shape
     * @throws IllegalArgumentException if a size, length or block table does not fit the cache; nothing is written
     */
    void attend(DecodeBatch batch, MemorySegment queries, MemorySegment output);

    /** The width of the vectors that it runs on; 0 for scalar code. */
    int vectorBits();
}
