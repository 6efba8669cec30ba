package dev.kneecap.jmh.kernels.problem;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Sums a buffer of ones. It reads four streams at once, which keeps more reads in flight than one does. */
final class BandwidthCeiling implements Problem {
    private static final int PIECES = 32;

    private static final long PIECE_BYTES = 4L * CeilingLoops.STREAM_BYTES;

    @Override
    public long bytes() {
        return PIECES * PIECE_BYTES;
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
                .<Team.Job>mapToObj(copy -> (_, piece) -> sums.setAtIndex(
                        JAVA_FLOAT, piece, CeilingLoops.sum(ones, copy * bytes() + piece * PIECE_BYTES)))
                .toList();
        return Contender.vector(copy -> team.run(jobs.get(copy), PIECES), sums);
    }

    @Override
    public List<Contender> ggml(Ggml ggml, int copies) {
        return List.of();
    }
}
