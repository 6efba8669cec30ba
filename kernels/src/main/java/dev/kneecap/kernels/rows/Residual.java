package dev.kneecap.kernels.rows;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;
import static dev.kneecap.kernels.simd.Lanes.padded;

import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;

/** Adds a block's input to its output. */
public final class Residual extends RowKernel {
    public Residual(int width, Team team) {
        super(width, 2 * padded(width), team);
    }

    public void add(MemorySegment input, MemorySegment output) {
        run(input, output, width);
    }

    @Override
    void compute(Scratch scratch, int row, long first) {
        int second = padded(width);
        scratch.load(input, first, 0, width, 0);
        scratch.load(output, first, second, width, 0);
        sum(scratch.memory(), (long) second * Float.BYTES);
        scratch.store(0, width, output, first);
    }

    private void sum(MemorySegment rows, long second) {
        for (int i = 0; i < width; i += COUNT) {
            long at = (long) i * Float.BYTES;
            FloatVector.fromMemorySegment(FLOATS, rows, at, ORDER)
                    .add(FloatVector.fromMemorySegment(FLOATS, rows, second + at, ORDER))
                    .intoMemorySegment(rows, at, ORDER);
        }
    }
}
