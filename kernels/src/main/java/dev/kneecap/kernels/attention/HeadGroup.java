package dev.kneecap.kernels.attention;

import static dev.kneecap.kernels.simd.ProductLoop.STRIDE;

import dev.kneecap.kernels.simd.OnlineSoftmax;
import dev.kneecap.kernels.simd.Panels;
import dev.kneecap.kernels.simd.ProductLoop;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The running attention of the query heads that share one KV head, a span of blocks at a time. */
final class HeadGroup {
    private final PagedKvCache cache;
    private final int kvHead;
    private final int heads;
    private final int headSize;
    private final float gain;
    private final OnlineSoftmax[] softmax;
    private final ProductLoop[] keyLoops;
    private final ProductLoop[] valueLoops;
    private final int[] tileStarts;

    private final Scratch queries;
    private final Scratch scores;
    private final Scratch weighted;

    HeadGroup(PagedKvCache cache, int kvHead) {
        this.cache = cache;
        this.kvHead = kvHead;
        heads = cache.shape().groupSize();
        headSize = cache.shape().headSize();
        gain = ProductLoop.gain(cache.shape().kvType());
        softmax = Stream.generate(() -> new OnlineSoftmax(gain, gain))
                .limit(heads)
                .toArray(OnlineSoftmax[]::new);
        int[] heights = IntStream.range(0, ProductLoop.tiles(heads))
                .map(tile -> ProductLoop.firstRow(tile + 1, heads) - ProductLoop.firstRow(tile, heads))
                .toArray();
        keyLoops = Arrays.stream(heights).mapToObj(cache.keys::tileLoop).toArray(ProductLoop[]::new);
        valueLoops = Arrays.stream(heights).mapToObj(cache.values::tileLoop).toArray(ProductLoop[]::new);
        tileStarts = IntStream.range(0, heights.length)
                .map(tile -> ProductLoop.firstRow(tile, heads) * STRIDE)
                .toArray();

        queries = new Scratch(heads * STRIDE);
        scores = new Scratch(heads * STRIDE);

        weighted = new Scratch(heads * STRIDE);
    }

    void start(MemorySegment source, int sequence) {
        // The factor of log2(e) makes the softmax one of powers of two.
        float scale = (float) (gain * Scratch.LOG2_E / Math.sqrt(headSize));
        for (int head = 0; head < heads; head++) {
            queries.load(source, offset(sequence, head), head * STRIDE, headSize, 0);
            queries.scale(head * STRIDE, headSize, scale);
            weighted.clear(head * STRIDE, headSize);
            softmax[head].reset();
        }
    }

    void startSpan(int tokens) {
        for (int head = 0; head < heads; head++) {
            scores.clear(head * STRIDE, tokens);
        }
    }

    /** Scores the first {@code tokens} tokens of a block, which starts {@code place} tokens into the span. */
    void score(int block, int place, int tokens) {
        Panels keys = cache.keys;
        long panel = cache.keyPanel(block, kvHead);
        for (int column = 0; column < tokens; column += keys.width(), panel++) {
            for (int tile = 0; tile < keyLoops.length; tile++) {
                int row = tileStarts[tile];
                keyLoops[tile].accumulate(queries, row, keys, panel, 0, headSize, scores, row + place + column);
            }
        }
    }

    /** Turns the span's scores into weights. */
    void weigh(int tokens) {
        for (int head = 0; head < heads; head++) {
            float decay = softmax[head].add(scores, head * STRIDE, tokens);
            weighted.scale(head * STRIDE, headSize, decay);
        }
    }

    void addValues(int block, int place, int tokens) {
        Panels values = cache.values;
        long panel = cache.valuePanel(block, kvHead);
        // A slot past the end has a weight of zero, and whatever it holds is finite.
        int depth = Math.ceilDiv(tokens, Panels.PLANES) * Panels.PLANES;
        for (int column = 0; column < headSize; column += values.width(), panel++) {
            for (int tile = 0; tile < valueLoops.length; tile++) {
                int row = tileStarts[tile];
                valueLoops[tile].accumulate(scores, row + place, values, panel, 0, depth, weighted, row + column);
            }
        }
    }

    void finish(MemorySegment output, int sequence) {
        for (int head = 0; head < heads; head++) {
            // The total weight carries the gain once, and the weighted values lack it once.
            weighted.scale(head * STRIDE, headSize, gain / softmax[head].totalWeight() * gain);
            weighted.store(head * STRIDE, headSize, output, offset(sequence, head));
        }
    }

    private long offset(int sequence, int head) {
        return ((long) sequence * cache.shape().queryHeads() + (long) kvHead * heads + head) * headSize;
    }
}
