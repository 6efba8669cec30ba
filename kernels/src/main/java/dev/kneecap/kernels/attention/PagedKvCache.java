package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.simd.Lanes;
import dev.kneecap.kernels.simd.Panels;
import java.lang.foreign.Arena;

/**
 * One layer's keys and values, off the heap, in blocks of {@link AttentionShape#blockSize} tokens.
 *
 * <p>For each block and KV head in turn, the keys are a matrix of dimensions by tokens and the values one of tokens by
 * dimensions, both as {@link Panels}. So scores and outputs are the same product, and each reads forward.
 */
public final class PagedKvCache {
    final Panels keys;
    final Panels values;

    private final AttentionShape shape;
    private final int blocks;
    private final int keyPanels;
    private final int valuePanels;

    /** Allocates a zeroed cache that lives as long as the arena. */
    public PagedKvCache(AttentionShape shape, int blocks, Arena arena) {
        if (blocks < 1) {
            throw new IllegalArgumentException("a KV cache needs at least 1 block, not " + blocks);
        }
        this.shape = shape;
        this.blocks = blocks;
        int keyLanes = lanesFor(shape.blockSize());
        int valueLanes = lanesFor(shape.headSize());
        keyPanels = shape.blockSize() / (2 * keyLanes);
        valuePanels = shape.headSize() / (2 * valueLanes);
        keys = new Panels(shape.headSize(), keyPanel(blocks, 0), shape.kvType(), keyLanes, arena);
        values = new Panels(shape.blockSize(), valuePanel(blocks, 0), shape.kvType(), valueLanes, arena);
    }

    /** The widest vectors whose panels divide these columns: a block of 16 takes 256 bits even where there are 512. */
    private static int lanesFor(int columns) {
        return Math.min(Lanes.COUNT, Integer.lowestOneBit(columns) / 2);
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
                keys.set(keyPanel(block, head), d, slot, shape.kvType().encode(key[i]));
                values.set(valuePanel(block, head), slot, d, shape.kvType().encode(value[i]));
            }
        }
    }

    /** Copies a whole block, as when two sequences stop sharing it. */
    public void copyBlock(int from, int to) {
        checkBlock(from);
        checkBlock(to);
        keys.copyPanels(keyPanel(from, 0), keyPanel(to, 0), shape.kvHeads() * keyPanels);
        values.copyPanels(valuePanel(from, 0), valuePanel(to, 0), shape.kvHeads() * valuePanels);
    }

    void read(int block, int slot, int head, float[] key, float[] value) {
        for (int d = 0; d < shape.headSize(); d++) {
            key[d] = shape.kvType().decode(keys.get(keyPanel(block, head), d, slot));
            value[d] = shape.kvType().decode(values.get(valuePanel(block, head), slot, d));
        }
    }

    long keyPanel(int block, int head) {
        return ((long) block * shape.kvHeads() + head) * keyPanels;
    }

    long valuePanel(int block, int head) {
        return ((long) block * shape.kvHeads() + head) * valuePanels;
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
