package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.Inputs;
import dev.kneecap.jmh.kernels.problem.KvData;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.GpuAttention;
import dev.kneecap.kernels.cuda.GpuKvCache;
import dev.kneecap.kernels.cuda.GpuRope;
import dev.kneecap.kernels.cuda.Halves;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.reference.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** RoPE with the KV append. The check attends with the turned queries, which shows the new key and value too. */
final class GpuRopeProblem implements GpuProblem {
    /** Short, so that the new token weighs much in that attention. */
    private static final int LONGEST = 20;

    private final AttentionShape shape;
    private final int[] lengths;

    GpuRopeProblem(KernelCase work) {
        shape = KvData.shape(work.at(work.batch(), LONGEST), work.format());
        GpuKvCache.checkShape(shape);
        lengths = IntStream.range(0, work.batch())
                .map(row -> LONGEST - row % LONGEST)
                .toArray();
    }

    @Override
    public long bytes() {
        return (long) rows() * GpuRope.width(shape) * Short.BYTES;
    }

    @Override
    public long flops() {
        return 3L * rows() * (shape.queryFloats() + shape.kvFloats());
    }

    @Override
    public int rows() {
        return lengths.length;
    }

    /** The turned query and key are both rounded before they meet. */
    @Override
    public double tolerance() {
        return 0.02;
    }

    private KvData kv() {
        return new KvData(shape, rows(), LONGEST);
    }

    private float[] input(int row) {
        return Bf16Inputs.row(4, row, GpuRope.width(shape), 1);
    }

    @Override
    public double[] expected(int row) {
        int position = lengths[row] - 1;
        int valueAt = shape.queryFloats() + shape.kvFloats();
        float[] qkv = input(row);
        double[] turned = Reference.rope(
                Reference.doubles(Arrays.copyOf(qkv, valueAt)), shape.headSize(), Inputs.ROPE_BASE, position);
        float[] key = new float[shape.kvFloats()];
        IntStream.range(0, key.length).forEach(i -> key[i] = (float) turned[shape.queryFloats() + i]);
        KvData kv = kv();
        List<float[]> keys = kv.keys(row, position);
        List<float[]> values = kv.values(row, position);
        keys.add(key);
        values.add(Arrays.copyOfRange(qkv, valueAt, qkv.length));
        return Reference.attention(shape, Arrays.copyOf(turned, shape.queryFloats()), keys, values);
    }

    /** Only the input takes turns. A call writes one token of the cache for each sequence, and reads none. */
    @Override
    public Launches prepare(CudaDevice gpu, int copies) {
        PagedKv kv = PagedKv.upload(gpu, shape, kv(), lengths, 1);
        GpuKvCache cache = kv.caches().getFirst();
        GpuRope rope = new GpuRope(gpu, kv.batch(), Inputs.ROPE_BASE);
        GpuAttention attention = new GpuAttention(gpu, kv.batch());
        List<DeviceBuffer> inputs = gpu.copies(Bf16Inputs.upload(gpu, rows(), this::input), copies);
        DeviceBuffer queries = Halves.allocate(gpu, rows(), shape.queryFloats());
        return new Launches(
                copy -> rope.apply(inputs.get(copy), queries, cache),
                () -> attention.attend(cache, queries, queries),
                queries);
    }
}
