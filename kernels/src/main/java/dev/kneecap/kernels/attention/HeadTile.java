package dev.kneecap.kernels.attention;

import static dev.kneecap.kernels.simd.PanelProduct.ROWS;
import static dev.kneecap.kernels.simd.PanelProduct.STRIDE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.kernels.simd.OnlineSoftmax;
import dev.kneecap.kernels.simd.PanelProduct;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * The running attention of up to {@link PanelProduct#ROWS} query heads of one group, a block at a time. Rows beyond
 * the group's last head stay zero.
 */
final class HeadTile {
    private final PagedKvCache cache;
    private final int firstHead;
    private final int heads;
    private final int headSize;
    private final float gain;
    private final float queryScale;
    private final OnlineSoftmax[] softmax;

    private final float[] staging = new float[STRIDE];
    private final int[] queries = new int[ROWS * STRIDE];
    private final float[] scores = new float[ROWS * STRIDE];
    private final int[] weights = new int[ROWS * STRIDE];
    private final float[] weighted = new float[ROWS * STRIDE];

    /** {@code firstHead} counts from the start of the group. */
    HeadTile(PagedKvCache cache, int firstHead) {
        this.cache = cache;
        this.firstHead = firstHead;
        heads = Math.min(ROWS, cache.shape().groupSize() - firstHead);
        headSize = cache.shape().headSize();
        gain = PanelProduct.gain(cache.shape().kvType());
        // Dividing by ln 2 makes the softmax one of powers of two.
        queryScale = (float) (gain / Math.sqrt(headSize) / Math.log(2));
        softmax = Stream.generate(() -> new OnlineSoftmax(gain)).limit(heads).toArray(OnlineSoftmax[]::new);
    }

    /** {@code group} is the place of the group's first head among all the heads of the batch. */
    void start(MemorySegment source, long group) {
        for (int head = 0; head < heads; head++) {
            int row = head * STRIDE;
            MemorySegment.copy(source, JAVA_FLOAT, offset(group, head), staging, 0, headSize);
            for (int d = 0; d < headSize; d++) {
                queries[row + d] = Float.floatToRawIntBits(queryScale * staging[d]);
            }
            Arrays.fill(weighted, row, row + headSize, 0);
            softmax[head].reset();
        }
    }

    /** Takes in the first {@code tokens} tokens of a block. */
    void add(int block, int kvHead, int tokens) {
        for (int head = 0; head < heads; head++) {
            Arrays.fill(scores, head * STRIDE, head * STRIDE + tokens, 0);
        }
        PanelProduct.accumulate(
                queries, cache.keys, cache.memory, cache.keysAt(block, kvHead), headSize, tokens, scores);
        for (int head = 0; head < heads; head++) {
            float decay = softmax[head].add(scores, head * STRIDE, tokens, weights);
            if (decay < 1) {
                scaleWeighted(head, decay);
            }
        }
        PanelProduct.accumulate(
                weights, cache.values, cache.memory, cache.valuesAt(block, kvHead), tokens, headSize, weighted);
    }

    void finish(MemorySegment output, long group) {
        for (int head = 0; head < heads; head++) {
            // The total weight carries the gain once, and the weighted values lack it once.
            scaleWeighted(head, gain / softmax[head].totalWeight() * gain);
            MemorySegment.copy(weighted, head * STRIDE, output, JAVA_FLOAT, offset(group, head), headSize);
        }
    }

    private void scaleWeighted(int head, float factor) {
        int row = head * STRIDE;
        for (int d = 0; d < headSize; d++) {
            weighted[row + d] *= factor;
        }
    }

    private long offset(long group, int head) {
        return (group + firstHead + head) * headSize * Float.BYTES;
    }
}
