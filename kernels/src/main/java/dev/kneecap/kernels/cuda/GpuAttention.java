package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;

/** Attention for one new token of each sequence of a batch. See {@code attention.cuh}. */
public final class GpuAttention {
    private static final int QUEUE_SLOTS = 32;

    /** The dimensions of one thread of the merge. */
    private static final int MERGE_WIDTH = 4;

    private final GpuBatch batch;
    private final DeviceFunction attend;
    private final DeviceFunction merge;
    private final DeviceBuffer averages;
    private final DeviceBuffer logTotals;

    public GpuAttention(CudaDevice gpu, GpuBatch batch) {
        this.batch = batch;
        AttentionShape shape = batch.shape;
        attend = gpu.function(
                "attention_" + shape.kvType().key() + "_" + shape.headSize(),
                GpuLimits.THREADS,
                GpuLimits.queueBytes(QUEUE_SLOTS));
        merge = gpu.function("attention_merge", GpuLimits.THREADS, 0);
        logTotals = gpu.allocate((long) batch.maxPieces * AttentionPlan.PIECE_HEADS * Float.BYTES);
        averages = gpu.allocate(logTotals.bytes() * shape.headSize());
    }

    /**
     * Launches the attention and its merge.
     *
     * @param queries {@code [sequences][queryHeads][headSize]}; with an f16 cache they must be finite in f16
     * @param output the same shape; it may be the queries
     */
    public void attend(GpuKvCache cache, DeviceBuffer queries, DeviceBuffer output) {
        AttentionShape shape = batch.shape;
        output.halves("the output", batch.queryElements());
        attend.launch(
                batch.blocks,
                averages,
                logTotals,
                queries.halves("the queries", batch.queryElements()),
                batch.memoryOf(cache),
                batch.blockStarts,
                batch.pieces,
                batch.tiles,
                shape.kvHeads());
        merge.launchThreads(
                batch.queryElements() / MERGE_WIDTH,
                output,
                averages,
                logTotals,
                batch.lineStarts,
                batch.size * shape.queryHeads(),
                shape.groupSize(),
                shape.headSize());
    }
}
