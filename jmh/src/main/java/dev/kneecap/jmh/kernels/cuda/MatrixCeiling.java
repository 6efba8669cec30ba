package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.kernels.cuda.GpuCeilings;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The rate of the bf16 matrix instruction that the kernels use. Hopper's {@code wgmma} is faster, and unused. */
final class MatrixCeiling implements GpuProblem {
    /** Long beside a launch. */
    private static final double MIN_MS = 0.2;

    /** Each sum is still exact in f32. */
    private static final int MAX_ROUNDS = 1 << 16;

    private final GpuCeilings kernels;
    private final int rounds;

    MatrixCeiling(CudaDevice gpu) {
        GpuCeilings ceilings = new GpuCeilings(gpu);
        kernels = ceilings;
        rounds = IntStream.iterate(1, count -> 2 * count)
                .filter(count -> count == MAX_ROUNDS
                        || gpu.capture(() -> ceilings.multiply(count)).timeMs() >= MIN_MS)
                .findFirst()
                .orElseThrow();
    }

    private long threads() {
        return kernels.totals().bytes() / Float.BYTES;
    }

    @Override
    public long bytes() {
        return 0;
    }

    @Override
    public long flops() {
        return 2 * threads() * GpuCeilings.terms(rounds);
    }

    @Override
    public int rows() {
        return 1;
    }

    @Override
    public double[] expected(int row) {
        return DoubleStream.generate(() -> (double) GpuCeilings.terms(rounds))
                .limit(threads())
                .toArray();
    }

    @Override
    public double[] values(MemorySegment output) {
        return Reference.doubles(output.toArray(ValueLayout.JAVA_FLOAT));
    }

    @Override
    public Launches prepare(CudaDevice gpu, int copies) {
        return new Launches(_ -> kernels.multiply(rounds), kernels.totals());
    }
}
