package dev.kneecap.jmh.kernels;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeAttention;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.attention.PagedKvCache;
import dev.kneecap.kernels.attention.ScalarAttention;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Seeded inputs for a step. In a real model every other layer runs between two reads of a block, so calls take turns
 * among batches whose shuffled blocks together far exceed the processor's caches.
 */
final class AttentionData {
    private static final long SEED = 1;

    /** Blocks beyond this many bytes are copies, since drawing them all would take longer than the timing. */
    private static final long DRAWN_BYTES = 4 << 20;

    /** Far above f32's rounding on these inputs, and far below the effect of a wrong or missing block. */
    private static final double TOLERANCE = 1e-3;

    final PagedKvCache cache;
    private final MemorySegment queries;
    private final MemorySegment output;
    private final DecodeBatch[] batches;
    private int turn;

    AttentionData(AttentionStep step, long poolBytes, Arena arena) {
        AttentionShape shape = step.shape();
        Random random = new Random(SEED);
        int tableLength = shape.blocksFor(step.context());
        long batchBytes = shape.blockBytes() * tableLength * step.batch();
        batches = new DecodeBatch[Math.toIntExact(Math.ceilDiv(poolBytes, batchBytes))];
        int blocks = batches.length * step.batch() * tableLength;
        cache = new PagedKvCache(shape, blocks, arena);
        fill(blocks, random);

        List<Integer> free = new ArrayList<>(IntStream.range(0, blocks).boxed().toList());
        Collections.shuffle(free, random);
        int[] lengths = new int[step.batch()];
        Arrays.fill(lengths, step.context());
        Supplier<int[]> table =
                () -> IntStream.generate(free::removeLast).limit(tableLength).toArray();
        Arrays.setAll(
                batches,
                _ -> new DecodeBatch(
                        lengths, Stream.generate(table).limit(step.batch()).toArray(int[][]::new)));

        queries = arena.allocate(JAVA_FLOAT, (long) step.batch() * shape.queryFloats());
        output = arena.allocate(queries.byteSize(), Float.BYTES);
        for (long i = 0; i < queries.byteSize() / Float.BYTES; i++) {
            queries.setAtIndex(JAVA_FLOAT, i, (float) random.nextGaussian());
        }
    }

    private void fill(int blocks, Random random) {
        AttentionShape shape = cache.shape();
        int drawn = (int) Math.min(blocks, Math.ceilDiv(DRAWN_BYTES, shape.blockBytes()));
        float[] key = new float[shape.kvHeads() * shape.headSize()];
        float[] value = new float[key.length];
        for (int token = 0; token < drawn * shape.blockSize(); token++) {
            for (int i = 0; i < key.length; i++) {
                key[i] = (float) random.nextGaussian();
                value[i] = (float) random.nextGaussian();
            }
            cache.put(token / shape.blockSize(), token % shape.blockSize(), key, value);
        }
        for (int block = drawn; block < blocks; block++) {
            cache.copyBlock(block % drawn, block);
        }
    }

    /** Runs the kernel on the batch that has waited longest. */
    void attendNext(DecodeAttention kernel) {
        kernel.attend(batches[turn], queries, output);
        turn = (turn + 1) % batches.length;
    }

    /** Throws unless the kernel gives the scalar reference's result. */
    void verify(DecodeAttention kernel) {
        float[] expected = resultOf(new ScalarAttention(cache));
        float[] got = resultOf(kernel);
        double greatest = IntStream.range(0, expected.length)
                .mapToDouble(i -> Math.abs(expected[i]))
                .reduce(0, Math::max);
        for (int i = 0; i < got.length; i++) {
            if (Float.isNaN(got[i]) || Math.abs(got[i] - expected[i]) > TOLERANCE * greatest) {
                throw new IllegalStateException("the kernel is wrong: output " + i + " is " + got[i]
                        + ", but the reference gives " + expected[i]);
            }
        }
    }

    private float[] resultOf(DecodeAttention kernel) {
        // All ones is a NaN, which shows up any element that the kernel skips.
        output.fill((byte) 0xFF);
        kernel.attend(batches[turn], queries, output);
        return output.toArray(JAVA_FLOAT);
    }
}
