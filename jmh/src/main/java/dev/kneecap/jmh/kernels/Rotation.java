package dev.kneecap.jmh.kernels;

import com.sun.management.ThreadMXBean;
import dev.kneecap.jmh.kernels.problem.Contender;
import dev.kneecap.jmh.kernels.problem.OutputCheck;
import dev.kneecap.jmh.kernels.problem.Problem;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A contender that takes its copies of the operands in turn, and the steps that come before its timing. */
final class Rotation {
    static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    private static final long POOL_BYTES = 512 << 20;
    private static final int MAX_COPIES = 8192;
    private static final Duration JIT_PATIENCE = Duration.ofSeconds(20);
    /** One quiet call proves little, since other threads may have done its work. */
    private static final Duration QUIET = Duration.ofMillis(150);

    private static final Duration TRIAL = Duration.ofMillis(60);

    final Contender contender;
    private final int copies;
    private int turn;

    Rotation(Contender contender, int copies) {
        this.contender = contender;
        this.copies = copies;
    }

    static int copies(Problem problem) {
        return problem.bytes() == 0 ? 1 : (int) Math.min(MAX_COPIES, Math.ceilDiv(POOL_BYTES, problem.bytes()));
    }

    /** The one with the best short trial. */
    static Rotation fastest(List<Contender> contenders, int copies) {
        List<Rotation> rotations =
                contenders.stream().map(each -> new Rotation(each, copies)).toList();
        Rotation best = rotations.getFirst();
        double bestNanos = Double.POSITIVE_INFINITY;
        // The contenders share operands, so each goes on from where the last stopped, to find them cold.
        for (int trial = 0, turn = 0; rotations.size() > 1 && trial < 2 * rotations.size(); trial++) {
            Rotation rotation = rotations.get(trial % rotations.size());
            rotation.turn = turn;
            double nanos = rotation.trialNanos();
            turn = rotation.turn;
            best = nanos < bestNanos ? rotation : best;
            bestNanos = Math.min(nanos, bestNanos);
        }
        return best;
    }

    private double trialNanos() {
        long start = System.nanoTime();
        int calls = 0;
        do {
            call();
            calls++;
        } while (System.nanoTime() - start < TRIAL.toNanos());
        return (double) (System.nanoTime() - start) / calls;
    }

    /** Runs on the copy that has waited longest, and gives the bytes that this thread allocated meanwhile. */
    long call() {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        contender.call().accept(turn);
        turn = (turn + 1) % copies;
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    /**
     * Vectors are heap objects until the JIT has compiled their loops, which can outlast any fixed warm-up. So this
     * calls until nothing has been allocated for a while. If that never happens, the result's allocation says so.
     */
    void settle() {
        long start = System.nanoTime();
        long quietSince = start;
        for (long now = start; now - quietSince < QUIET.toNanos() && now - start < JIT_PATIENCE.toNanos(); ) {
            boolean allocated = call() > 0;
            now = System.nanoTime();
            quietSince = allocated ? now : quietSince;
        }
    }

    /** Throws unless every output is written, and the first and last rows are the reference's. */
    void verify(Problem problem, int rows, double tolerance) {
        // All ones is a NaN, which shows up any element that the kernel skips.
        contender.output().fill((byte) 0xFF);
        call();
        double[] got = problem.values(contender.output());
        OutputCheck.require(
                contender.codePath(), got, rows, IntStream.of(0, rows - 1).distinct(), problem::expected, tolerance);
    }
}
