package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.simd.Bands;
import dev.kneecap.kernels.simd.Scratch;
import dev.kneecap.kernels.simd.TiledProduct;

/**
 * The two blocks of a sequence that one thread is reading together, and what it needs to attend to them. All of the
 * thread's heads share it, so it stays in the first-level cache.
 */
final class Span {
    private static final int BLOCKS = TiledProduct.BEST_PARTS;

    final TiledProduct timesKeys;
    /** A row for each head of a group. */
    final Bands scores;

    private final TiledProduct timesValues;
    private final PagedKvCache cache;
    private final AttentionShape shape;
    private final int[] blocks = new int[BLOCKS];
    private final long[] starts = new long[BLOCKS];
    private int tokens;

    Span(PagedKvCache cache) {
        this.cache = cache;
        shape = cache.shape();
        timesKeys = new TiledProduct(cache.keys, TiledProduct.Join.SIDE_BY_SIDE, shape.groupSize(), true);
        timesValues = new TiledProduct(cache.values, TiledProduct.Join.STACKED, shape.groupSize(), false);
        scores = new Bands(shape.groupSize(), BLOCKS * shape.blockSize());
    }

    /** Takes as many tokens as it can from {@code first}, which starts a block. */
    void moveTo(DecodeBatch batch, int sequence, int first) {
        tokens = Math.min(BLOCKS * shape.blockSize(), batch.length(sequence) - first);
        for (int i = 0; i < shape.blocksFor(tokens); i++) {
            blocks[i] = batch.block(sequence, first / shape.blockSize() + i);
        }
    }

    int tokens() {
        return tokens;
    }

    /** Sets the scores from a group's queries, which {@link #timesKeys} interleaved. */
    void score(int kvHead, Scratch queries) {
        for (int i = 0; i < BLOCKS; i++) {
            starts[i] = cache.keysAt(blocks[i], kvHead);
        }
        scores.clear(tokens);
        timesKeys.accumulate(queries, cache.memory, starts, shape.headSize(), tokens, scores);
    }

    /** Adds the values to a group's sums, once the scores have been turned into weights. */
    void addValues(int kvHead, Bands sums) {
        for (int i = 0; i < BLOCKS; i++) {
            starts[i] = cache.valuesAt(blocks[i], kvHead);
        }
        // A slot past the end gets a weight of zero, and whatever it holds is finite.
        for (int head = 0; tokens % Bands.WIDTH != 0 && head < shape.groupSize(); head++) {
            scores.row(head).pad(0, tokens, Bands.WIDTH, 0);
        }
        timesValues.accumulate(scores.all(), cache.memory, starts, tokens, shape.headSize(), sums);
    }
}
