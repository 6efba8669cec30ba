package dev.kneecap.kernels.rows;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;
import static dev.kneecap.kernels.simd.Lanes.padded;

import dev.kneecap.kernels.Operands;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;

/**
 * Rotary position embedding. Dimension {@code i} of a head turns with dimension {@code i + headSize / 2}, as in Hugging
 * Face checkpoints and ggml's NeoX mode. Angles are computed in double precision, since an f32 angle is off by a
 * hundredth of a radian at position 100,000.
 */
public final class Rope extends RowKernel {
    private final double[] frequencies;
    private final int half;

    /** The scratch holds cosines, sines and the two halves of a head, this many floats apart. */
    private final int part;

    private int[] positions = new int[0];

    /** {@code frequencies} are radians a position, one for each pair of a head's dimensions. */
    public Rope(int heads, double[] frequencies, Team team) {
        super(Math.multiplyExact(heads, 2 * frequencies.length), 4 * padded(frequencies.length), team);
        this.frequencies = frequencies.clone();
        half = frequencies.length;
        part = padded(half);
    }

    /** The frequencies of a model whose {@code rope_theta} is {@code base}, with no scaling. */
    public static double[] frequencies(int headSize, double base) {
        if (headSize % 2 != 0) {
            throw new IllegalArgumentException("RoPE needs an even head size, not " + headSize);
        }
        return IntStream.range(0, headSize / 2)
                .mapToDouble(i -> Math.pow(base, -2.0 * i / headSize))
                .toArray();
    }

    /** Turns each row's heads by its position. Positions beyond the last row are ignored. */
    public void apply(int[] positions, MemorySegment input, MemorySegment output) {
        if (positions.length < Operands.rows("the input", input, width)) {
            throw new IllegalArgumentException(positions.length + " positions are too few for the input's rows");
        }
        this.positions = positions;
        run(input, output, width);
    }

    @Override
    void compute(Scratch scratch, int row, long first) {
        for (int i = 0; i < half; i++) {
            double angle = positions[row] * frequencies[i];
            scratch.set(i, (float) Math.cos(angle));
            scratch.set(part + i, (float) Math.sin(angle));
        }
        for (long head = first; head < first + width; head += 2L * half) {
            scratch.load(input, head, 2 * part, half, 0);
            scratch.load(input, head + half, 3 * part, half, 0);
            turn(scratch.memory(), (long) part * Float.BYTES);
            scratch.store(2 * part, half, output, head);
            scratch.store(3 * part, half, output, head + half);
        }
    }

    private void turn(MemorySegment parts, long apart) {
        for (int i = 0; i < half; i += COUNT) {
            long at = (long) i * Float.BYTES;
            FloatVector cos = FloatVector.fromMemorySegment(FLOATS, parts, at, ORDER);
            FloatVector sin = FloatVector.fromMemorySegment(FLOATS, parts, at + apart, ORDER);
            FloatVector x = FloatVector.fromMemorySegment(FLOATS, parts, at + 2 * apart, ORDER);
            FloatVector y = FloatVector.fromMemorySegment(FLOATS, parts, at + 3 * apart, ORDER);
            x.mul(cos).sub(y.mul(sin)).intoMemorySegment(parts, at + 2 * apart, ORDER);
            x.mul(sin).add(y.mul(cos)).intoMemorySegment(parts, at + 3 * apart, ORDER);
        }
    }
}
