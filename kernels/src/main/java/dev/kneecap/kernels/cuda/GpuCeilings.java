package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;

/** The two kernels that measure the GPU itself. See {@code ceiling.cuh}. */
public final class GpuCeilings {
    private static final int COPY_SLOTS = 8;

    /** A copy is a whole number of these. */
    public static final int COPY_BLOCK_BYTES = GpuLimits.queueBytes(COPY_SLOTS);

    private static final int BLOCKS_PER_MULTIPROCESSOR = 4;
    private static final int CHAINS = 8;
    private static final int TWO_BF16_ONES = 0x3F803F80;

    /** What a round adds to a lane's total: four sums of 16 ones in each chain. */
    private static final int TERMS = CHAINS * 4 * 16;

    private final DeviceFunction copy;
    private final DeviceFunction multiply;
    private final int threads;
    private final DeviceBuffer totals;

    public GpuCeilings(CudaDevice gpu) {
        copy = gpu.function("copy_ceiling", GpuLimits.THREADS, COPY_BLOCK_BYTES);
        multiply = gpu.function("mma_ceiling", GpuLimits.THREADS, 0);
        threads = BLOCKS_PER_MULTIPROCESSOR * gpu.properties().multiprocessors() * GpuLimits.THREADS;
        totals = gpu.allocate((long) threads * Float.BYTES);
    }

    public void copy(DeviceBuffer from, DeviceBuffer to) {
        int blocks = Math.toIntExact(from.bytes() / COPY_BLOCK_BYTES);
        long halves = (long) blocks * COPY_BLOCK_BYTES / Short.BYTES;
        copy.launch(blocks, to.halves("the copy", halves).apartFrom(from), from.halves("the source", halves));
    }

    /** Multiplies matrices of ones, and leaves {@link #terms} as an f32 for each thread in {@link #totals}. */
    public void multiply(int rounds) {
        multiply.launchThreads(threads, totals, TWO_BF16_ONES, rounds);
    }

    public DeviceBuffer totals() {
        return totals;
    }

    /** The multiply-adds of one thread. */
    public static long terms(int rounds) {
        return (long) TERMS * rounds;
    }
}
