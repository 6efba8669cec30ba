package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.KvData;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.GpuAttention;
import dev.kneecap.kernels.cuda.GpuKvCache;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.reference.Reference;
import java.util.stream.IntStream;

/** Attention over equal or ragged contexts. The plan is made beforehand, once for all the layers. */
final class GpuAttentionProblem implements GpuProblem {
    private final AttentionShape shape;
    private final int[] lengths;

    GpuAttentionProblem(KernelCase work) {
        shape = KvData.shape(work, work.format());
        GpuKvCache.checkShape(shape);
        lengths = PagedKv.lengths(work);
    }

    private long tokens() {
        return IntStream.of(lengths).asLongStream().sum();
    }

    @Override
    public long bytes() {
        return shape.kvBytesPerToken() * tokens();
    }

    @Override
    public long flops() {
        return shape.flopsPerToken() * tokens();
    }

    @Override
    public int rows() {
        return lengths.length;
    }

    private KvData kv() {
        return new KvData(shape, rows(), lengths[0]);
    }

    private float[] query(int row) {
        return Bf16Inputs.row(3, row, shape.queryFloats(), 1);
    }

    @Override
    public double[] expected(int row) {
        KvData kv = kv();
        return Reference.attention(
                shape, Reference.doubles(query(row)), kv.keys(row, lengths[row]), kv.values(row, lengths[row]));
    }

    @Override
    public Launches prepare(CudaDevice gpu, int copies) {
        PagedKv kv = PagedKv.upload(gpu, shape, kv(), lengths, copies);
        GpuAttention attention = new GpuAttention(gpu, kv.batch());
        DeviceBuffer queries = Bf16Inputs.upload(gpu, rows(), this::query);
        DeviceBuffer output = gpu.allocate(queries.bytes());
        return new Launches(copy -> attention.attend(kv.caches().get(copy), queries, output), output);
    }
}
