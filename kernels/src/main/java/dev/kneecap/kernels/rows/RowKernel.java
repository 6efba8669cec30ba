package dev.kneecap.kernels.rows;

import dev.kneecap.kernels.Operands;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.stream.Stream;

/**
 * What the row kernels share: the size checks, and dealing rows to threads. Each works on a copy of its row that is
 * padded to whole vectors, so no loop has a tail and the output may be an input. A kernel serves one caller at a time.
 */
abstract class RowKernel {
    static final ByteOrder ORDER = ByteOrder.nativeOrder();

    /** The floats that a long row is taken in, to stay in the first-level cache and keep f32 sums short. */
    static final int CHUNK = 1024;

    private static final int MAX_WIDTH = 1 << 26;

    final int width;

    // The call in progress.
    MemorySegment input = MemorySegment.NULL;
    MemorySegment output = MemorySegment.NULL;

    private final Team team;
    private final Team.Job job;

    RowKernel(int width, int scratchFloats, Team team) {
        if (width < 1 || width > MAX_WIDTH) {
            throw new IllegalArgumentException("a row must have from 1 to " + MAX_WIDTH + " floats, not " + width);
        }
        this.width = width;
        this.team = team;
        Scratch[] scratch = Stream.generate(() -> new Scratch(scratchFloats))
                .limit(team.size())
                .toArray(Scratch[]::new);
        job = (member, row) -> compute(scratch[member], row, (long) row * width);
    }

    final void run(MemorySegment input, MemorySegment output, int outputWidth) {
        int rows = Operands.rows("the input", input, width);
        Operands.checkSize("the output", output, (long) rows * outputWidth);
        this.input = input;
        this.output = output;
        team.run(job, rows);
    }

    /** {@code first} is the place of the row's first float. */
    abstract void compute(Scratch scratch, int row, long first);
}
