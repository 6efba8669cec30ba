package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.Inputs;
import dev.kneecap.jmh.kernels.problem.ProductProblem;
import dev.kneecap.kernels.cuda.GpuProduct;
import dev.kneecap.kernels.cuda.GpuWeights;
import dev.kneecap.kernels.cuda.Halves;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.util.List;

/** The CPU's product, with its activations rounded to bf16. */
final class GpuProductProblem implements GpuProblem {
    private final KernelCase work;
    private final ProductProblem product;

    GpuProductProblem(KernelCase work) {
        GpuWeights.checkFormat(Inputs.precision(work.format()));
        GpuProduct.checkShape(work.size("outputs"), work.size("inputs"), work.batch());
        this.work = work;
        product = new ProductProblem(work);
    }

    @Override
    public long bytes() {
        return product.bytes();
    }

    @Override
    public long flops() {
        return product.flops();
    }

    @Override
    public int rows() {
        return work.batch();
    }

    private float[] activations(int row) {
        return Bf16Inputs.row(2, row, work.size("inputs"), 1);
    }

    @Override
    public double[] expected(int row) {
        return product.weights().times(Reference.doubles(activations(row)));
    }

    @Override
    public Launches prepare(CudaDevice gpu, int copies) {
        GpuWeights first;
        try (Arena arena = Arena.ofConfined()) {
            first = GpuWeights.upload(gpu, List.of(product.weights().matrix(arena)));
        }
        List<GpuWeights> weights = first.copies(gpu, copies);
        GpuProduct kernel = new GpuProduct(gpu, first.outputs(), first.inputs(), rows());
        DeviceBuffer input = Bf16Inputs.upload(gpu, rows(), this::activations);
        DeviceBuffer output = Halves.allocate(gpu, rows(), first.outputs());
        return new Launches(copy -> kernel.multiply(weights.get(copy), input, DeviceBuffer.NONE, output), output);
    }
}
