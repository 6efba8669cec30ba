package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.attention.PagedKvCache;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Seeded keys and values for a batch. Each sequence goes round the same few blocks' worth, from its own start. */
public final class KvData {
    /** About this many tokens are drawn, since drawing them all would take longer than the timing. */
    private static final int DRAWN_TOKENS = 500;

    /** Sharp scores let few tokens decide an output, so that a missing block shows. */
    private static final double KEY_DEVIATION = 2;

    final AttentionShape shape;
    final int batch;
    final int context;

    private final int drawnBlocks;
    private final float[][] keys;
    private final float[][] values;

    /** A cache, and for each copy a batch in blocks of its own, shuffled through the cache. */
    record Paged(PagedKvCache cache, List<DecodeBatch> batches) {}

    public KvData(AttentionShape shape, int batch, int context) {
        this.shape = shape;
        this.batch = batch;
        this.context = context;
        drawnBlocks = shape.blocksFor(DRAWN_TOKENS) | 1;
        keys = draw(1, KEY_DEVIATION);
        values = draw(2, 1);
    }

    public static AttentionShape shape(KernelCase work, String format) {
        if (work.context() < 1) {
            throw new IllegalArgumentException("the context must be at least 1 token, not " + work.context());
        }
        return new AttentionShape(
                work.size("heads"),
                work.size("kv_heads"),
                work.size("head_size"),
                work.size("block_size"),
                Inputs.precision(format));
    }

    private float[][] draw(long seed, double deviation) {
        return Inputs.rounded(
                shape.kvType(), Inputs.gaussian(seed, drawnBlocks * shape.blockSize(), shape.kvFloats(), deviation));
    }

    /** The tokens after which a sequence repeats. */
    public int period() {
        return keys.length;
    }

    public List<float[]> keys(int sequence, int tokens) {
        return tokens(keys, sequence, tokens);
    }

    public List<float[]> values(int sequence, int tokens) {
        return tokens(values, sequence, tokens);
    }

    private List<float[]> tokens(float[][] drawn, int sequence, int tokens) {
        return IntStream.range(0, tokens)
                .mapToObj(token -> drawn[(sequence * shape.blockSize() + token) % drawn.length])
                .collect(Collectors.toCollection(ArrayList::new));
    }

    Paged paged(int copies, Arena arena) {
        int tableLength = shape.blocksFor(context);
        int blocks = Math.toIntExact(drawnBlocks + (long) copies * batch * tableLength);
        PagedKvCache cache = new PagedKvCache(shape, blocks, arena);
        for (int token = 0; token < period(); token++) {
            cache.put(token / shape.blockSize(), token % shape.blockSize(), keys[token], values[token]);
        }
        List<Integer> free =
                new ArrayList<>(IntStream.range(drawnBlocks, blocks).boxed().toList());
        Collections.shuffle(free, new Random(1));
        int[] lengths = IntStream.generate(() -> context).limit(batch).toArray();
        return new Paged(cache, Inputs.copies(copies, () -> {
            int[][] tables = new int[batch][tableLength];
            for (int sequence = 0; sequence < batch; sequence++) {
                for (int i = 0; i < tableLength; i++) {
                    tables[sequence][i] = free.removeLast();
                    cache.copyBlock((sequence + i) % drawnBlocks, tables[sequence][i]);
                }
            }
            return new DecodeBatch(lengths, tables);
        }));
    }
}
