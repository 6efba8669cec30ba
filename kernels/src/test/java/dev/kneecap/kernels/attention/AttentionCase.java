package dev.kneecap.kernels.attention;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Rows;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A batch in shuffled blocks, kept a second time in plain arrays so that the oracle shares no layout code. */
final class AttentionCase {
    /** Draws one element. */
    interface Source {
        double next(Random random);
    }

    final PagedKvCache cache;
    final DecodeBatch batch;
    final MemorySegment queries;
    final MemorySegment output;
    private final AttentionShape shape;
    private final float[][][] keys;
    private final float[][][] values;

    AttentionCase(AttentionShape shape, int[] lengths, long seed, Source query, Source key, Source value) {
        this.shape = shape;
        Random random = new Random(seed);
        Arena arena = Arena.ofAuto();
        int blocks = Arrays.stream(lengths).map(shape::blocksFor).sum();
        cache = new PagedKvCache(shape, blocks, arena);
        List<Integer> free = new ArrayList<>(IntStream.range(0, blocks).boxed().toList());
        Collections.shuffle(free, random);
        int[][] tables = new int[lengths.length][];
        keys = new float[lengths.length][][];
        values = new float[lengths.length][][];
        // Unused slots hold what an earlier sequence might have left at its worst.
        float[] stale = draw(_ -> shape.kvType() == Precision.F16 ? 65_504 : 3e38, random);
        for (int s = 0; s < lengths.length; s++) {
            tables[s] = IntStream.generate(free::removeLast)
                    .limit(shape.blocksFor(lengths[s]))
                    .toArray();
            keys[s] = Stream.generate(() -> draw(key, random)).limit(lengths[s]).toArray(float[][]::new);
            values[s] =
                    Stream.generate(() -> draw(value, random)).limit(lengths[s]).toArray(float[][]::new);
            for (int t = 0; t < tables[s].length * shape.blockSize(); t++) {
                boolean used = t < lengths[s];
                int block = tables[s][t / shape.blockSize()];
                cache.put(block, t % shape.blockSize(), used ? keys[s][t] : stale, used ? values[s][t] : stale);
            }
        }
        batch = new DecodeBatch(lengths, tables);
        int floats = lengths.length * shape.queryFloats();
        queries = arena.allocate(JAVA_FLOAT, floats);
        output = arena.allocate(JAVA_FLOAT, floats);
        for (int i = 0; i < floats; i++) {
            queries.setAtIndex(JAVA_FLOAT, i, (float) query.next(random));
        }
    }

    static AttentionCase gaussian(AttentionShape shape, long seed, int... lengths) {
        return new AttentionCase(
                shape, lengths, seed, Random::nextGaussian, Random::nextGaussian, Random::nextGaussian);
    }

    private float[] draw(Source source, Random random) {
        float[] elements = new float[shape.kvHeads() * shape.headSize()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = shape.kvType().round((float) source.next(random));
        }
        return elements;
    }

    List<DecodeAttention> kernels() {
        return List.of(new ScalarAttention(cache), new VectorAttention(cache, Team.SOLO));
    }

    float[] run(DecodeAttention kernel) {
        output.fill((byte) 0xFF);
        kernel.attend(batch, queries, output);
        return output.toArray(JAVA_FLOAT);
    }

    /** Both kernels match the double-precision result, to within a share of its greatest element. */
    void assertKernelsAreRight(double tolerance) {
        for (DecodeAttention kernel : kernels()) {
            run(kernel);
            Rows.assertRows(output, keys.length, this::exact, tolerance);
        }
    }

    private double[] exact(int sequence) {
        long bytes = (long) shape.queryFloats() * Float.BYTES;
        double[] query =
                Reference.doubles(queries.asSlice(sequence * bytes, bytes).toArray(JAVA_FLOAT));
        return Reference.attention(shape, query, List.of(keys[sequence]), List.of(values[sequence]));
    }
}
