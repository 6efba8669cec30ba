package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.kernels.cuda.Halves;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import java.lang.foreign.MemorySegment;

/** The work of one timed call on a GPU. Making a kernel's only checks its shape, and needs no GPU. */
interface GpuProblem {
    /** What a call must move, which is also the size of a copy of its operands. */
    long bytes();

    long flops();

    /** The rows of the output. */
    int rows();

    /** One of them, in double precision. */
    double[] expected(int row);

    /** Uploads this many copies of the operands. */
    Launches prepare(CudaDevice gpu, int copies);

    /** The error allowed, as a share of a row's greatest value. One rounding to bf16 is up to 0.004. */
    default double tolerance() {
        return 0.012;
    }

    default double[] values(MemorySegment output) {
        return Halves.decode(output);
    }

    /** Throws an IllegalArgumentException if the kernels do not take this shape. */
    static GpuProblem of(KernelCase work) {
        return switch (Kernel.parse(work.kernel())) {
            case ATTENTION -> new GpuAttentionProblem(work);
            case PRODUCT -> new GpuProductProblem(work);
            case ROPE -> new GpuRopeProblem(work);
            case RMSNORM, SWIGLU, ARGMAX -> new GpuRowProblem(work);
            case LAYER -> new GpuLayerProblem(work);
            case SOFTMAX, BANDWIDTH, FMA -> throw new IllegalArgumentException("there is no such CUDA kernel");
        };
    }

    /** A ceiling is sized for its device. */
    static GpuProblem of(KernelCase work, CudaDevice gpu) {
        return switch (work.kernel()) {
            case KernelCase.BANDWIDTH -> new CopyCeiling(gpu);
            case KernelCase.FMA -> new MatrixCeiling(gpu);
            default -> of(work);
        };
    }
}
