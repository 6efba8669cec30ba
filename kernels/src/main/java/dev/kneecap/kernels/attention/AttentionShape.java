package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.simd.Panels;

/**
 * One attention layer and the paging of its KV cache.
 *
 * @param blockSize the tokens in a block of the cache
 */
public record AttentionShape(int queryHeads, int kvHeads, int headSize, int blockSize, Precision kvType) {
    private static final int SIZE_STEP = Panels.SIZE_STEP;

    private static final int MAX_SIZE = 256;
    private static final int MAX_HEADS = 1024;

    public AttentionShape {
        if (queryHeads < 1 || queryHeads > MAX_HEADS) {
            throw new IllegalArgumentException("query heads must be from 1 to " + MAX_HEADS + ", not " + queryHeads);
        }
        if (kvHeads < 1 || queryHeads % kvHeads != 0) {
            throw new IllegalArgumentException(
                    queryHeads + " query heads cannot be shared equally among " + kvHeads + " KV heads");
        }
        if (kvType.isQuantized()) {
            throw new IllegalArgumentException("a KV cache is f32, f16 or bf16, not " + kvType.key());
        }
        checkSize("head size", headSize);
        checkSize("block size", blockSize);
    }

    private static void checkSize(String what, int size) {
        if (size < SIZE_STEP || size > MAX_SIZE || size % SIZE_STEP != 0) {
            throw new IllegalArgumentException("%s must be a multiple of %s from %s to %s, not %s"
                    .formatted(what, SIZE_STEP, SIZE_STEP, MAX_SIZE, size));
        }
    }

    /** The query heads that share a KV head. */
    public int groupSize() {
        return queryHeads / kvHeads;
    }

    /** The floats in one sequence's query, or in its output. */
    public int queryFloats() {
        return queryHeads * headSize;
    }

    /** The floats in one token's key, or in its value. */
    public int kvFloats() {
        return kvHeads * headSize;
    }

    public int blocksFor(int tokens) {
        return Math.ceilDiv(tokens, blockSize);
    }

    public long kvBytesPerToken() {
        return kvType.bytes(2L * kvFloats());
    }

    public long blockBytes() {
        return blockSize * kvBytesPerToken();
    }

    /** A multiply and an add for each element of the two products; the softmax is not counted. */
    public long flopsPerToken() {
        return 4L * queryFloats();
    }
}
