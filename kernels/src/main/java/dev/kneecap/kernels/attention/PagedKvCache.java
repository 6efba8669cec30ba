package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.simd.Panels;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * One layer's keys and values, off the heap, in blocks of {@link AttentionShape#blockSize} tokens.
 *
 * <p>A block is contiguous. For each KV head in turn it holds the keys, a matrix of dimensions by tokens, and then the
 * values, one of tokens by dimensions. So scores and outputs are the same product, and a block is read forward.
 */
public final class PagedKvCache {

    private static final int PAGE_BYTES = 4096;

    final MemorySegment memory;
    final Panels keys;
    final Panels values;
    private final AttentionShape shape;
    private final int blocks;
    private final long matrixBytes;

    /** Allocates a zeroed cache that lives as long as the arena. */
    public PagedKvCache(AttentionShape shape, int blocks, Arena arena) {
        if (blocks < 1) {
            throw new IllegalArgumentException("a KV cache needs at least 1 block, not " + blocks);
        }
        this.shape = shape;
        this.blocks = blocks;
        keys = new Panels(shape.headSize(), shape.blockSize(), shape.kvType());
        values = new Panels(shape.blockSize(), shape.headSize(), shape.kvType());
        matrixBytes = keys.bytes(shape.headSize());
        memory = arena.allocate(blocks * shape.blockBytes(), PAGE_BYTES);
    }

    public AttentionShape shape() {
        return shape;
    }

    /** Stores a token's key and value, each {@code [kvHeads][headSize]} and finite in the cache's precision. */
    public void put(int block, int slot, float[] key, float[] value) {
        checkBlock(block);
        if (slot < 0 || slot >= shape.blockSize()) {
            throw new IllegalArgumentException("slot " + slot + " is outside a block of " + shape.blockSize());
        }
        checkStorable("key", key);
        checkStorable("value", value);
        for (int head = 0, i = 0; head < shape.kvHeads(); head++) {
            for (int d = 0; d < shape.headSize(); d++, i++) {
                keys.set(memory, keysAt(block, head), d, slot, shape.kvType().encode(key[i]));
                values.set(
                        memory, valuesAt(block, head), slot, d, shape.kvType().encode(value[i]));
            }
        }
    }

    /** Copies a whole block, as when two sequences stop sharing it. */
    public void copyBlock(int from, int to) {
        checkBlock(from);
        checkBlock(to);
        MemorySegment.copy(memory, keysAt(from, 0), memory, keysAt(to, 0), shape.blockBytes());
    }

    void read(int block, int slot, int head, float[] key, float[] value) {
        for (int d = 0; d < shape.headSize(); d++) {
            key[d] = shape.kvType().decode(keys.get(memory, keysAt(block, head), d, slot));
            value[d] = shape.kvType().decode(values.get(memory, valuesAt(block, head), slot, d));
        }
    }

    long keysAt(int block, int head) {
        return block * shape.blockBytes() + head * matrixBytes * 2;
    }

    long valuesAt(int block, int head) {
        return keysAt(block, head) + matrixBytes;
    }

    void checkBlock(int block) {
        if (block < 0 || block >= blocks) {
            throw new IllegalArgumentException("block " + block + " is outside a cache of " + blocks + " blocks");
        }
    }

    private void checkStorable(String what, float[] elements) {
        if (elements.length != shape.kvFloats()) {
            throw new IllegalArgumentException(
                    "a " + what + " has " + shape.kvFloats() + " elements, not " + elements.length);
        }
        for (float element : elements) {
            if (!Float.isFinite(shape.kvType().round(element))) {
                throw new IllegalArgumentException("the " + what + " element " + element + " is not finite in "
                        + shape.kvType().key());
            }
        }
    }
}
