package dev.kneecap.kernels.attention;

import static dev.kneecap.kernels.simd.PanelProduct.ROWS;
import static dev.kneecap.kernels.simd.PanelProduct.STRIDE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.kernels.simd.PanelProduct;
import dev.kneecap.kernels.simd.Panels;
import dev.kneecap.kernels.simd.Softmax;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * The running attention of up to {@link PanelProduct#ROWS} query heads of one group, a block at a time. This is the
 * online softmax: weights are relative to the greatest score so far, and the sums shrink when a greater one comes.
 * Rows beyond the group's last head stay zero.
 */
final class HeadTile {
    private final PagedKvCache cache;
    private final int firstHead;
    private final int heads;
    private final int headSize;
    private final float gain;
    private final float queryScale;

    private final int[] queries = new int[ROWS * STRIDE];
    private final float[] scores = new float[ROWS * STRIDE];
    private final int[] weights = new int[ROWS * STRIDE];
    private final float[] weighted = new float[ROWS * STRIDE];
    private final float[] maxScore = new float[ROWS];
    private final float[] totalWeight = new float[ROWS];

    /** {@code firstHead} counts from the start of the group. */
    HeadTile(PagedKvCache cache, int firstHead) {
        this.cache = cache;
        this.firstHead = firstHead;
        heads = Math.min(ROWS, cache.shape().groupSize() - firstHead);
        headSize = cache.shape().headSize();
        gain = PanelProduct.gain(cache.shape().kvType());
        // Dividing by ln 2 makes the softmax one of powers of two.
        queryScale = (float) (gain / Math.sqrt(headSize) / Math.log(2));
    }

    void start(MemorySegment source, long groupStart) {
        for (int head = 0; head < heads; head++) {
            long first = groupStart + (long) (firstHead + head) * headSize;
            for (int d = 0; d < headSize; d++) {
                float query = queryScale * source.getAtIndex(JAVA_FLOAT, first + d);
                queries[head * STRIDE + d] = Float.floatToRawIntBits(query);
            }
        }
        Arrays.fill(weighted, 0);
        Arrays.fill(maxScore, -Float.MAX_VALUE);
        Arrays.fill(totalWeight, 0);
    }

    /** Takes in the first {@code tokens} tokens of a block. */
    void add(int block, int kvHead, int tokens) {
        int padded = Math.ceilDiv(tokens, Panels.WIDTH) * Panels.WIDTH;
        for (int head = 0; head < heads; head++) {
            Arrays.fill(scores, head * STRIDE, head * STRIDE + padded, 0);
        }
        PanelProduct.accumulate(
                queries, cache.keys, cache.memory, cache.keysAt(block, kvHead), headSize, tokens, scores);
        for (int head = 0; head < heads; head++) {
            // The rest of the last panel holds stale keys, which must get no weight.
            Arrays.fill(scores, head * STRIDE + tokens, head * STRIDE + padded, Float.NEGATIVE_INFINITY);
            weigh(head, padded);
        }
        PanelProduct.accumulate(
                weights, cache.values, cache.memory, cache.valuesAt(block, kvHead), tokens, headSize, weighted);
    }

    private void weigh(int head, int padded) {
        int row = head * STRIDE;
        float max = Softmax.max(scores, row, padded, maxScore[head]);
        if (max > maxScore[head]) {
            float decay = (float) Math.pow(2, (double) gain * (maxScore[head] - max));
            for (int d = row; d < row + headSize; d++) {
                weighted[d] *= decay;
            }
            totalWeight[head] *= decay;
            maxScore[head] = max;
        }
        totalWeight[head] += Softmax.weigh(scores, row, padded, max, gain, weights);
    }

    void finish(MemorySegment output, long groupStart) {
        for (int head = 0; head < heads; head++) {
            long first = groupStart + (long) (firstHead + head) * headSize;
            // The weights carry the gain once and the values lack it twice.
            float scale = gain / totalWeight[head] * gain;
            for (int d = 0; d < headSize; d++) {
                output.setAtIndex(JAVA_FLOAT, first + d, weighted[head * STRIDE + d] * scale);
            }
        }
    }
}
