package dev.kneecap.kernels.rows;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;

import dev.kneecap.kernels.Operands;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;

/** {@code gate * sigmoid(gate) * up}. The sigmoid is made from {@code exp(-|gate|)}, which cannot overflow. */
public final class SwiGlu extends RowKernel {
    private static final int UP = CHUNK;
    private static final int EXP = 2 * CHUNK;

    private MemorySegment up = MemorySegment.NULL;

    public SwiGlu(int width, Team team) {
        super(width, 3 * CHUNK, team);
    }

    public void apply(MemorySegment gate, MemorySegment up, MemorySegment output) {
        Operands.checkSize("up", up, gate.byteSize() / Float.BYTES);
        this.up = up;
        run(gate, output, width);
    }

    @Override
    void compute(Scratch scratch, int row, long first) {
        for (int done = 0; done < width; done += CHUNK) {
            int length = Math.min(CHUNK, width - done);
            scratch.load(input, first + done, 0, length, 0);
            scratch.load(up, first + done, UP, length, 0);
            magnitudes(scratch.memory(), length);
            scratch.exp2(EXP, length, 0, -Scratch.LOG2_E, 1);
            combine(scratch.memory(), length);
            scratch.store(0, length, output, first + done);
        }
    }

    private static void magnitudes(MemorySegment parts, int length) {
        for (int i = 0; i < length; i += COUNT) {
            long at = (long) i * Float.BYTES;
            FloatVector.fromMemorySegment(FLOATS, parts, at, ORDER)
                    .abs()
                    .intoMemorySegment(parts, at + EXP * Float.BYTES, ORDER);
        }
    }

    private static void combine(MemorySegment parts, int length) {
        for (int i = 0; i < length; i += COUNT) {
            long at = (long) i * Float.BYTES;
            FloatVector gate = FloatVector.fromMemorySegment(FLOATS, parts, at, ORDER);
            FloatVector exp = FloatVector.fromMemorySegment(FLOATS, parts, at + EXP * Float.BYTES, ORDER);
            gate.blend(gate.mul(exp), gate.lt(0))
                    .div(exp.add(1))
                    .mul(FloatVector.fromMemorySegment(FLOATS, parts, at + UP * Float.BYTES, ORDER))
                    .intoMemorySegment(parts, at, ORDER);
        }
    }
}
