package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.DeviceFunction;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Turns each new token's query and key by its position, and appends its key and value to the cache. */
public final class GpuRope {
    private final GpuBatch batch;
    private final DeviceFunction kernel;
    private final DeviceBuffer turnsPerPosition;

    /** {@code base} is the model's {@code rope_theta}. */
    public GpuRope(CudaDevice gpu, GpuBatch batch, double base) {
        this.batch = batch;
        kernel = gpu.function("rope_append_" + batch.shape.kvType().key(), GpuLimits.THREADS, 0);
        double[] turns = new double[batch.shape.headSize() / 2];
        Arrays.setAll(turns, pair -> Math.pow(base, (double) -pair / turns.length) / Math.TAU);
        turnsPerPosition = gpu.upload(MemorySegment.ofArray(turns));
    }

    /** The elements of one token's query, key and value together. */
    public static int width(AttentionShape shape) {
        return shape.queryFloats() + 2 * shape.kvFloats();
    }

    /**
     * Each sequence's last slot takes its new token.
     *
     * @param qkv each sequence's query, then its key, then its value
     * @param queries the turned queries alone
     */
    public void apply(DeviceBuffer qkv, DeviceBuffer queries, GpuKvCache cache) {
        AttentionShape shape = batch.shape;
        long elements = (long) batch.size * width(shape);
        kernel.launchThreads(
                elements / 2,
                queries.halves("the queries", batch.queryElements()).apartFrom(qkv),
                batch.memoryOf(cache),
                qkv.halves("the input", elements),
                turnsPerPosition,
                batch.positions,
                batch.slots,
                batch.size,
                shape.queryHeads(),
                shape.kvHeads(),
                shape.headSize());
    }
}
