package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;

/** RMSNorm, and the residual addition before it. Every operand but the weights is {@code [batch][width]}. */
public final class GpuRmsNorm {
    /** A row stays in the registers of one block. */
    private static final int PER_THREAD = 2 * GpuLimits.VECTOR;

    private static final int MAX_THREADS = 1024;

    private final int width;
    private final int batch;
    private final float epsilon;
    private final DeviceFunction kernel;

    public GpuRmsNorm(CudaDevice gpu, int width, int batch, double epsilon) {
        checkShape(width, batch);
        this.width = width;
        this.batch = batch;
        this.epsilon = (float) epsilon;
        int warps = Math.ceilDiv(width, PER_THREAD * GpuLimits.LANES);
        kernel = gpu.function("add_rmsnorm", warps * GpuLimits.LANES, warps * Float.BYTES);
    }

    public static void checkShape(int width, int batch) {
        GpuLimits.check("a norm's width", width, GpuLimits.VECTOR, PER_THREAD * MAX_THREADS);
        GpuLimits.checkBatch(batch);
    }

    public void apply(DeviceBuffer weights, DeviceBuffer input, DeviceBuffer output) {
        launch(weights, input, DeviceBuffer.NONE, DeviceBuffer.NONE, output);
    }

    /** Writes {@code input + residual} to {@code sum}, and its norm to {@code output}. Either may replace an input. */
    public void addAndApply(
            DeviceBuffer weights, DeviceBuffer input, DeviceBuffer residual, DeviceBuffer sum, DeviceBuffer output) {
        launch(weights, input, rows("the residual", residual), rows("the sum", sum), output);
    }

    private void launch(
            DeviceBuffer weights, DeviceBuffer input, DeviceBuffer residual, DeviceBuffer sum, DeviceBuffer output) {
        kernel.launch(
                batch,
                rows("the output", output),
                sum,
                rows("the input", input),
                residual,
                weights.halves("the weights", width),
                width,
                epsilon);
    }

    private DeviceBuffer rows(String what, DeviceBuffer buffer) {
        return buffer.halves(what, (long) batch * width);
    }
}
