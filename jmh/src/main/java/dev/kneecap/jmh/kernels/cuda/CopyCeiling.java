package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.jmh.kernels.problem.Inputs;
import dev.kneecap.kernels.cuda.GpuCeilings;
import dev.kneecap.kernels.cuda.Halves;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.reference.Reference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** A device-to-device copy of random data, by the driver or by a kernel, whichever is faster. */
final class CopyCeiling implements GpuProblem {
    private static final int PERIOD_BYTES = GpuCeilings.COPY_BLOCK_BYTES;

    private final long size;
    private final float[] period = Inputs.gaussian(1, 1, PERIOD_BYTES / Short.BYTES, 1)[0];

    CopyCeiling(CudaDevice gpu) {
        size = Math.ceilDiv(Replay.POOL_OVER_L2 * gpu.properties().l2Bytes(), PERIOD_BYTES) * PERIOD_BYTES;
    }

    /** Read and written. */
    @Override
    public long bytes() {
        return 2 * size;
    }

    @Override
    public long flops() {
        return 0;
    }

    @Override
    public int rows() {
        return 1;
    }

    @Override
    public double[] expected(int row) {
        return Reference.doubles(period);
    }

    @Override
    public Launches prepare(CudaDevice gpu, int copies) {
        DeviceBuffer from = gpu.allocate(size);
        DeviceBuffer to = gpu.allocate(size);
        gpu.copy(Halves.upload(gpu, period), from.slice(0, PERIOD_BYTES));
        for (long at = PERIOD_BYTES; at < size; at *= 2) {
            long length = Math.min(at, size - at);
            gpu.copy(from.slice(0, length), from.slice(at, length));
        }
        GpuCeilings kernels = new GpuCeilings(gpu);
        IntConsumer byDriver = _ -> gpu.copy(from, to);
        IntConsumer byKernel = _ -> kernels.copy(from, to);
        IntConsumer faster = trialMs(gpu, byDriver) < trialMs(gpu, byKernel) ? byDriver : byKernel;
        return new Launches(faster, to.slice(size - PERIOD_BYTES, PERIOD_BYTES));
    }

    private static double trialMs(CudaDevice gpu, IntConsumer copy) {
        return gpu.capture(() -> IntStream.range(0, Replay.calls(1)).forEach(copy))
                .timeMs();
    }
}
