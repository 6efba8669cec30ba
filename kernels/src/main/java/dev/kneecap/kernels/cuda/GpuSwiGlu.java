package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;

/** {@code silu(gate) * up}. */
public final class GpuSwiGlu {
    private final int width;
    private final int batch;
    private final DeviceFunction kernel;

    public GpuSwiGlu(CudaDevice gpu, int width, int batch) {
        checkShape(width, batch);
        this.width = width;
        this.batch = batch;
        kernel = gpu.function("swiglu", GpuLimits.THREADS, 0);
    }

    public static void checkShape(int width, int batch) {
        GpuLimits.check("SwiGLU's width", width, GpuLimits.VECTOR, GpuLimits.MAX_WIDTH);
        GpuLimits.checkBatch(batch);
    }

    /** Each row of the input is a gate and then an up, as one product of both matrices gives them. */
    public void apply(DeviceBuffer gateAndUp, DeviceBuffer output) {
        long results = (long) batch * width;
        kernel.launchThreads(
                results / GpuLimits.VECTOR,
                output.halves("the output", results).apartFrom(gateAndUp),
                gateAndUp.halves("the input", 2 * results),
                batch,
                width);
    }
}
