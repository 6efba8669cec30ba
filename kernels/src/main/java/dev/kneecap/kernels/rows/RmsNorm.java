package dev.kneecap.kernels.rows;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;
import static dev.kneecap.kernels.simd.Lanes.padded;

import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/** {@code x * weight / sqrt(mean(x^2) + epsilon)}. */
public final class RmsNorm extends RowKernel {
    /** Brings any float so low that a row of its squares is finite. */
    private static final float SHRINK = 0x1p-80f;

    private final Scratch weights;
    private final double epsilon;

    public RmsNorm(float[] weights, double epsilon, Team team) {
        super(weights.length, padded(weights.length), team);
        if (!(epsilon >= 1e-30 && epsilon <= 1)) {
            throw new IllegalArgumentException("epsilon must be from 1e-30 to 1, not " + epsilon);
        }
        this.epsilon = epsilon;
        this.weights = new Scratch(padded(width));
        this.weights.load(MemorySegment.ofArray(weights), 0, 0, width, 0);
    }

    public void apply(MemorySegment input, MemorySegment output) {
        run(input, output, width);
    }

    @Override
    void compute(Scratch scratch, int row, long first) {
        scratch.load(input, first, 0, width, 0);
        double meanSquare = sumOfSquares(scratch.memory()) / width + epsilon;
        if (Double.isInfinite(meanSquare)) {
            scratch.scale(0, width, SHRINK);
            meanSquare = sumOfSquares(scratch.memory()) / width;
        }
        weigh(scratch.memory(), (float) (1 / Math.sqrt(meanSquare)));
        scratch.store(0, width, output, first);
    }

    private double sumOfSquares(MemorySegment row) {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < width; i += COUNT) {
            FloatVector x = FloatVector.fromMemorySegment(FLOATS, row, (long) i * Float.BYTES, ORDER);
            sum = x.mul(x).add(sum);
        }
        return sum.reduceLanes(VectorOperators.ADD);
    }

    private void weigh(MemorySegment row, float scale) {
        MemorySegment factors = weights.memory();
        for (int i = 0; i < width; i += COUNT) {
            long at = (long) i * Float.BYTES;
            FloatVector.fromMemorySegment(FLOATS, row, at, ORDER)
                    .mul(scale)
                    .mul(FloatVector.fromMemorySegment(FLOATS, factors, at, ORDER))
                    .intoMemorySegment(row, at, ORDER);
        }
    }
}
