package dev.kneecap.kernels.rows;

import static dev.kneecap.kernels.simd.Lanes.padded;

import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;

/** Turns each row of logits into probabilities. Minus infinity masks a logit. */
public final class Softmax extends RowKernel {
    public Softmax(int width, Team team) {
        super(width, padded(width), team);
    }

    public void apply(MemorySegment input, MemorySegment output) {
        run(input, output, width);
    }

    @Override
    void compute(Scratch scratch, int row, long first) {
        scratch.load(input, first, 0, width, Float.NEGATIVE_INFINITY);
        float max = scratch.max(0, width, Float.NEGATIVE_INFINITY);
        double total = 0;
        for (int done = 0; done < width; done += CHUNK) {
            total += scratch.exp2(done, Math.min(CHUNK, width - done), max, Scratch.LOG2_E, 1);
        }
        scratch.scale(0, width, (float) (1 / total));
        scratch.store(0, width, output, first);
    }
}
