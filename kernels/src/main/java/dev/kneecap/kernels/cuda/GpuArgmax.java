package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;

/** The place of each row's first greatest value. NaN is never the greatest. */
public final class GpuArgmax {
    /** The values that one warp searches. A row is split so that a small batch still fills the GPU. */
    private static final int PART = 1024;

    private final int width;
    private final int batch;
    private final int parts;
    private final DeviceFunction search;
    private final DeviceFunction merge;
    private final DeviceBuffer bests;

    public GpuArgmax(CudaDevice gpu, int width, int batch) {
        checkShape(width, batch);
        this.width = width;
        this.batch = batch;
        parts = Math.ceilDiv(width, PART);
        search = gpu.function("argmax_parts", GpuLimits.THREADS, 0);
        merge = gpu.function("argmax_merge", GpuLimits.LANES, 0);
        bests = gpu.allocate((long) batch * parts * (Float.BYTES + Integer.BYTES));
    }

    public static void checkShape(int width, int batch) {
        GpuLimits.check("argmax's width", width, 1, GpuLimits.MAX_WIDTH);
        GpuLimits.checkBatch(batch);
    }

    /** The output is an int for each row. */
    public void apply(DeviceBuffer input, DeviceBuffer output) {
        output.halves("the output", 2L * batch);
        search.launchThreads(
                (long) batch * parts * GpuLimits.LANES,
                bests,
                input.halves("the input", (long) batch * width),
                batch,
                width,
                parts);
        merge.launch(batch, output, bests, parts);
    }
}
