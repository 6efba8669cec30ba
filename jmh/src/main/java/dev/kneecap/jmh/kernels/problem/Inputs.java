package dev.kneecap.jmh.kernels.problem;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded operands. */
public final class Inputs {
    /** Llama 3's. */
    public static final double ROPE_BASE = 500_000;

    public static final float NORM_EPSILON = 1e-5f;

    private Inputs() {}

    public static Precision precision(String key) {
        return Arrays.stream(Precision.values())
                .filter(precision -> precision.key().equals(key))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("unknown format '" + key + "'; use f32, f16, bf16, q8_0 or q4_0"));
    }

    /** The same seed gives the same first rows, however many are drawn. */
    public static float[][] gaussian(long seed, int rows, int width, double deviation) {
        SplittableRandom random = new SplittableRandom(seed);
        float[][] values = new float[rows][width];
        for (float[] row : values) {
            for (int i = 0; i < width; i++) {
                row[i] = (float) random.nextGaussian(0, deviation);
            }
        }
        return values;
    }

    /** Rounds in place. */
    public static float[][] rounded(Precision precision, float[][] rows) {
        for (float[] row : rows) {
            for (int i = 0; i < row.length; i++) {
                row[i] = precision.round(row[i]);
            }
        }
        return rows;
    }

    static MemorySegment segment(Arena arena, float[]... rows) {
        int width = rows[0].length;
        MemorySegment segment = floats(arena, rows.length, width);
        for (int row = 0; row < rows.length; row++) {
            MemorySegment.copy(rows[row], 0, segment, JAVA_FLOAT, (long) row * width * Float.BYTES, width);
        }
        return segment;
    }

    static MemorySegment floats(Arena arena, int rows, int width) {
        return arena.allocate(JAVA_FLOAT, (long) rows * width);
    }

    static <T> List<T> copies(int count, Supplier<T> copy) {
        return Stream.generate(copy).limit(count).toList();
    }

    /** Fills the rest of a segment with its first {@code period} bytes, over and over. */
    static void repeat(MemorySegment segment, long period) {
        for (long at = period; at < segment.byteSize(); at *= 2) {
            MemorySegment.copy(segment, 0, segment, at, Math.min(at, segment.byteSize() - at));
        }
    }
}
