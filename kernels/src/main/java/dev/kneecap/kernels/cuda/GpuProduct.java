package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;

/** A batch of 1 to 64 rows times a matrix, on tensor cores. See {@code product.cuh}. */
public final class GpuProduct {
    public static final int MAX_BATCH = 64;

    private static final int QUEUE_BYTES = GpuLimits.queueBytes(48);

    /** A lane keeps tiles times batch, over two, sums in registers. */
    private static final int MAX_TILES_BY_BATCH = 256;

    private static final int MAX_TILES = 8;

    private final int outputs;
    private final int inputs;
    private final int batch;
    private final int tilesPerBlock;
    private final int blocks;
    private final boolean deep;
    private final DeviceFunction kernel;

    public GpuProduct(CudaDevice gpu, int outputs, int inputs, int batch) {
        checkShape(outputs, inputs, batch);
        this.outputs = outputs;
        this.inputs = inputs;
        this.batch = batch;
        int columns = powerOfTwo(batch, 8);
        int tiles = Math.ceilDiv(outputs, GpuWeights.TILE_OUTPUTS);
        // Every block reads all the activations, so blocks are as large as they can be, in whole waves of equal ones.
        int multiprocessors = gpu.properties().multiprocessors();
        int waves = Math.ceilDiv(tiles, multiprocessors * Math.min(MAX_TILES, MAX_TILES_BY_BATCH / columns));
        tilesPerBlock = Math.ceilDiv(tiles, multiprocessors * waves);
        blocks = Math.ceilDiv(tiles, tilesPerBlock);
        // A deep queue keeps an overlapping block off a busy multiprocessor, and fills while the small kernels run.
        deep = gpu.properties().overlaps() && gpu.properties().sharedBytes() >= 2 * QUEUE_BYTES;
        kernel = gpu.function(
                "product_" + powerOfTwo(tilesPerBlock, 2) + "x" + columns,
                GpuLimits.THREADS,
                (deep ? 2 : 1) * QUEUE_BYTES);
    }

    public static void checkShape(int outputs, int inputs, int batch) {
        GpuWeights.checkShape(outputs, inputs);
        GpuLimits.check("a product's batch size", batch, 1, MAX_BATCH);
    }

    private static int powerOfTwo(int atLeast, int smallest) {
        return Math.max(smallest, Integer.highestOneBit(2 * atLeast - 1));
    }

    /**
     * Sums are in f32, and rounded once.
     *
     * @param input {@code [batch][inputs]}
     * @param residual added to the product, or {@link DeviceBuffer#NONE}; it may be the output
     * @param output {@code [batch][outputs]}
     */
    public void multiply(GpuWeights weights, DeviceBuffer input, DeviceBuffer residual, DeviceBuffer output) {
        if (weights.outputs() != outputs || weights.inputs() != inputs) {
            throw new IllegalArgumentException("the weights must be %s x %s, not %s x %s"
                    .formatted(outputs, inputs, weights.outputs(), weights.inputs()));
        }
        long results = (long) batch * outputs;
        kernel.launch(
                blocks,
                output.halves("the output", results).apartFrom(input),
                residual.equals(DeviceBuffer.NONE) ? residual : residual.halves("the residual", results),
                input.halves("the input", (long) batch * inputs),
                weights.packed(),
                outputs,
                inputs,
                batch,
                tilesPerBlock,
                deep ? 1 : 0);
    }
}
