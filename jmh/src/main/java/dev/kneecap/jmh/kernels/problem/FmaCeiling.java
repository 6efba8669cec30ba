package dev.kneecap.jmh.kernels.problem;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** Twelve independent chains of multiply-adds in registers, enough to fill two pipes with a latency of six. */
final class FmaCeiling implements Problem {
    private static final int CHAINS = 12;
    private static final int PIECES_PER_THREAD = 64;

    /** Multiply-adds in each chain, over all its lanes; a constant, so that the work does not depend on the width. */
    private static final int CHAIN_LENGTH = 1 << 16;

    private final int pieces;

    FmaCeiling(int threads) {
        pieces = PIECES_PER_THREAD * threads;
    }

    @Override
    public long bytes() {
        return 0;
    }

    @Override
    public long flops() {
        return 2L * CHAINS * CHAIN_LENGTH * pieces;
    }

    @Override
    public double[] expected(int row) {
        double starts = CHAINS * (CHAINS - 1) / 2.0 * COUNT;
        return IntStream.range(0, pieces)
                .mapToDouble(piece -> starts + (double) CHAINS * CHAIN_LENGTH * piece * piece)
                .toArray();
    }

    @Override
    public Contender kneecap(Team team, int copies, Arena arena) {
        MemorySegment sums = Inputs.floats(arena, 1, pieces);
        Team.Job job =
                (_, piece) -> sums.setAtIndex(JAVA_FLOAT, piece, CeilingLoops.chains((float) piece, CHAIN_LENGTH));
        return Contender.vector(_ -> team.run(job, pieces), sums);
    }

    @Override
    public List<Contender> ggml(Ggml ggml, int copies) {
        return List.of();
    }
}
