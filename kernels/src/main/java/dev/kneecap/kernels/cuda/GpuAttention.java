package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;

/** Attention for one new token of each sequence of a batch. See {@code attention.cuh}. */
public final class GpuAttention {
    private static final int QUEUE_BYTES = GpuLimits.queueBytes(32);

    /** As many as the registers allow. */
    private static final int MAX_BLOCKS_PER_MULTIPROCESSOR = 3;

    private final GpuBatch batch;
    private final DeviceFunction kernel;
    private final DeviceBuffer averages;
    private final DeviceBuffer logTotals;
    private final DeviceBuffer arrivals;

    public GpuAttention(CudaDevice gpu, GpuBatch batch) {
        this.batch = batch;
        AttentionShape shape = batch.shape;
        kernel = gpu.function(
                "attention_" + shape.kvType().key() + "_" + shape.headSize(), GpuLimits.THREADS, QUEUE_BYTES);
        logTotals = gpu.allocate((long) batch.maxPieces * AttentionPlan.PIECE_HEADS * Float.BYTES);
        averages = gpu.allocate(logTotals.bytes() * shape.headSize());
        arrivals = gpu.allocate((long) batch.maxPieces * Integer.BYTES);
        gpu.fill(arrivals, (byte) 0);
    }

    /** Just enough to fill the GPU. With room to spare, overlapping kernels crowd some multiprocessors and idle others. */
    static int blocks(CudaDevice.Properties gpu) {
        return Math.min(MAX_BLOCKS_PER_MULTIPROCESSOR, gpu.sharedBytes() / QUEUE_BYTES) * gpu.multiprocessors();
    }

    /**
     * Of the cache, only the slots that this batch appends to may be written by the kernels launched just before.
     *
     * @param queries {@code [sequences][queryHeads][headSize]}; with an f16 cache they must be finite in f16
     * @param output the same shape; it may be the queries
     */
    public void attend(GpuKvCache cache, DeviceBuffer queries, DeviceBuffer output) {
        kernel.launch(
                batch.blocks,
                output.halves("the output", batch.queryElements()),
                averages,
                logTotals,
                arrivals,
                queries.halves("the queries", batch.queryElements()),
                batch.memoryOf(cache),
                batch.blockStarts,
                batch.pieces,
                batch.tiles,
                batch.shape.kvHeads());
    }
}
