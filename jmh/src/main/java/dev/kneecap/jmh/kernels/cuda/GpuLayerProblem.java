package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.LayerProblem;
import dev.kneecap.kernels.cuda.GpuLayer;
import dev.kneecap.kernels.cuda.GpuLayerWeights;
import dev.kneecap.kernels.cuda.GpuWeights;
import dev.kneecap.kernels.cuda.Halves;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import java.lang.foreign.Arena;
import java.util.List;

/** The CPU's layer, on the same operands. */
final class GpuLayerProblem implements GpuProblem {
    private final KernelCase work;
    private final LayerProblem layer;

    GpuLayerProblem(KernelCase work) {
        this.work = work;
        layer = new LayerProblem(work);
        GpuWeights.checkFormat(layer.precision());
        GpuLayer.checkShape(layer.shape(), work.batch());
    }

    @Override
    public long bytes() {
        return layer.bytes();
    }

    @Override
    public long flops() {
        return layer.flops();
    }

    @Override
    public int rows() {
        return work.batch();
    }

    @Override
    public double[] expected(int row) {
        return layer.expected(row);
    }

    /** Every activation on the way is rounded to bf16, and none of the reference's is. */
    @Override
    public double tolerance() {
        return 0.04;
    }

    @Override
    public Launches prepare(CudaDevice gpu, int copies) {
        float[][] norms = layer.norms();
        GpuLayerWeights first;
        try (Arena arena = Arena.ofConfined()) {
            first = GpuLayerWeights.upload(gpu, each -> layer.weights(each).matrix(arena), norms[0], norms[1]);
        }
        List<GpuLayerWeights> weights = first.copies(gpu, copies);
        PagedKv kv = PagedKv.upload(gpu, layer.shape().attention(), layer.kv(), PagedKv.lengths(work), copies);
        GpuLayer kernels = new GpuLayer(gpu, layer.shape(), kv.batch());
        DeviceBuffer input = Halves.upload(gpu, layer.input());
        DeviceBuffer output = gpu.allocate(input.bytes());
        return new Launches(copy -> kernels.step(weights.get(copy), kv.caches().get(copy), input, output), output);
    }
}
