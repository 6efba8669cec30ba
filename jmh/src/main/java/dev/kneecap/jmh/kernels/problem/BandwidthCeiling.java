package dev.kneecap.jmh.kernels.problem;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Sums a buffer of ones. It reads its two halves at once, which was faster than one stream or four. */
final class BandwidthCeiling implements Problem {
    private static final int PIECES = 32;

    /** Of each half. No power of two, to keep the halves out of each other's cache sets. */
    private static final int PIECE_BYTES = (2 << 20) + 17 * 64;

    @Override
    public long bytes() {
        return 2L * PIECES * PIECE_BYTES;
    }

    @Override
    public long flops() {
        return bytes() / Float.BYTES;
    }

    @Override
    public double[] expected(int row) {
        return DoubleStream.generate(() -> (double) flops() / PIECES)
                .limit(PIECES)
                .toArray();
    }

    @Override
    public Contender kneecap(Team team, int copies, Arena arena) {
        MemorySegment ones = arena.allocate(copies * bytes(), 4096);
        ones.set(JAVA_FLOAT, 0, 1);
        Inputs.repeat(ones, Float.BYTES);
        MemorySegment sums = Inputs.floats(arena, 1, PIECES);
        List<Team.Job> jobs = IntStream.range(0, copies)
                .<Team.Job>mapToObj(copy -> (_, piece) -> {
                    long first = copy * bytes() + (long) piece * PIECE_BYTES;
                    sums.setAtIndex(JAVA_FLOAT, piece, CeilingLoops.sum(ones, first, first + bytes() / 2, PIECE_BYTES));
                })
                .toList();
        return Contender.vector(copy -> team.run(jobs.get(copy), PIECES), sums);
    }

    @Override
    public List<Contender> ggml(Ggml ggml, int copies) {
        return List.of();
    }
}
