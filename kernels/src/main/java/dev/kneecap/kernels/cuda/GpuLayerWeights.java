package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.layer.Projection;
import dev.kneecap.kernels.product.GgmlMatrix;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A decoder layer's weights on a GPU. Projections of the same input are stacked, to be one product. */
public record GpuLayerWeights(
        DeviceBuffer attentionNorm,
        GpuWeights qkv,
        GpuWeights output,
        DeviceBuffer feedForwardNorm,
        GpuWeights gateAndUp,
        GpuWeights down) {
    public static GpuLayerWeights upload(
            CudaDevice gpu,
            Function<Projection, GgmlMatrix> projections,
            float[] attentionNorm,
            float[] feedForwardNorm) {
        return new GpuLayerWeights(
                Halves.upload(gpu, attentionNorm),
                stack(gpu, projections, Projection.QUERY, Projection.KEY, Projection.VALUE),
                stack(gpu, projections, Projection.OUTPUT),
                Halves.upload(gpu, feedForwardNorm),
                stack(gpu, projections, Projection.GATE, Projection.UP),
                stack(gpu, projections, Projection.DOWN));
    }

    private static GpuWeights stack(CudaDevice gpu, Function<Projection, GgmlMatrix> projections, Projection... which) {
        return GpuWeights.upload(gpu, Stream.of(which).map(projections).toList());
    }

    /** These weights, then copies of them, {@code count} in all. */
    public List<GpuLayerWeights> copies(CudaDevice gpu, int count) {
        List<DeviceBuffer> firstNorms = gpu.copies(attentionNorm, count);
        List<DeviceBuffer> secondNorms = gpu.copies(feedForwardNorm, count);
        List<List<GpuWeights>> matrices = Stream.of(qkv, output, gateAndUp, down)
                .map(each -> each.copies(gpu, count))
                .toList();
        return IntStream.range(0, count)
                .mapToObj(i -> new GpuLayerWeights(
                        firstNorms.get(i),
                        matrices.get(0).get(i),
                        matrices.get(1).get(i),
                        secondNorms.get(i),
                        matrices.get(2).get(i),
                        matrices.get(3).get(i)))
                .toList();
    }
}
