package dev.kneecap.kernels.rows;

import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The place of each row's greatest value: the first of equals, passing over NaNs, and 0 if none is above minus infinity. */
public final class Argmax extends RowKernel {
    public Argmax(int width, Team team) {
        super(width, CHUNK, team);
    }

    /** {@code places} takes one 32-bit integer for each row. */
    public void apply(MemorySegment input, MemorySegment places) {
        run(input, places, 1);
    }

    @Override
    void compute(Scratch scratch, int row, long first) {
        float max = Float.NEGATIVE_INFINITY;
        int place = 0;
        for (int done = 0; done < width; done += CHUNK) {
            int length = Math.min(CHUNK, width - done);
            scratch.load(input, first + done, 0, length, Float.NEGATIVE_INFINITY);
            float greatest = scratch.max(0, length, max);
            if (greatest > max) {
                max = greatest;
                place = done;
            }
        }
        while (max > Float.NEGATIVE_INFINITY
                && input.getAtIndex(ValueLayout.JAVA_FLOAT_UNALIGNED, first + place) != max) {
            place++;
        }
        output.setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, row, place);
    }
}
