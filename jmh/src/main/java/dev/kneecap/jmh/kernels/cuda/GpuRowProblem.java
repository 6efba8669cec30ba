package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.problem.Inputs;
import dev.kneecap.jmh.kernels.problem.Kernel;
import dev.kneecap.kernels.cuda.GpuArgmax;
import dev.kneecap.kernels.cuda.GpuRmsNorm;
import dev.kneecap.kernels.cuda.GpuSwiGlu;
import dev.kneecap.kernels.cuda.Halves;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** RMSNorm with its residual, SwiGLU or argmax. The inputs take turns, and the output stays in cache. */
final class GpuRowProblem implements GpuProblem {
    private final Kernel kernel;
    private final int width;
    private final int batch;

    GpuRowProblem(KernelCase work) {
        kernel = Kernel.parse(work.kernel());
        width = work.size(kernel.sizes().getFirst());
        batch = work.batch();
        switch (kernel) {
            case RMSNORM -> GpuRmsNorm.checkShape(width, batch);
            case SWIGLU -> GpuSwiGlu.checkShape(width, batch);
            default -> GpuArgmax.checkShape(width, batch);
        }
    }

    private int inputRows() {
        return kernel == Kernel.ARGMAX ? batch : 2 * batch;
    }

    /** A norm's input rows come before its residual's; SwiGLU's gates and ups alternate. */
    private float[] input(int row) {
        return Bf16Inputs.row(1, row, width, 2);
    }

    private float[] normWeights() {
        return Bf16Inputs.row(3, 0, width, 1);
    }

    @Override
    public long bytes() {
        return (long) inputRows() * width * Short.BYTES;
    }

    @Override
    public long flops() {
        return (kernel == Kernel.ARGMAX ? 1L : 5L) * batch * width;
    }

    /** A norm's sums come before its normed rows. */
    @Override
    public int rows() {
        return kernel == Kernel.RMSNORM ? 2 * batch : batch;
    }

    /** An argmax must be the very place. */
    @Override
    public double tolerance() {
        return kernel == Kernel.ARGMAX ? 0 : GpuProblem.super.tolerance();
    }

    @Override
    public double[] expected(int row) {

        return switch (kernel) {
            case RMSNORM -> {
                float[] x = input(row % batch);
                float[] residual = input(batch + row % batch);
                double[] sum = IntStream.range(0, width)
                        .mapToDouble(i -> x[i] + residual[i])
                        .toArray();
                yield row < batch ? sum : Reference.rmsNorm(sum, normWeights(), Inputs.NORM_EPSILON);
            }
            case SWIGLU -> Reference.swiGlu(Reference.doubles(input(2 * row)), Reference.doubles(input(2 * row + 1)));
            default -> new double[] {Reference.argmax(Reference.doubles(input(row)))};
        };
    }

    @Override
    public double[] values(MemorySegment output) {
        return kernel == Kernel.ARGMAX
                ? IntStream.of(output.toArray(ValueLayout.JAVA_INT))
                        .asDoubleStream()
                        .toArray()
                : Halves.decode(output);
    }

    @Override
    public Launches prepare(CudaDevice gpu, int copies) {
        List<DeviceBuffer> inputs = gpu.copies(Bf16Inputs.upload(gpu, inputRows(), this::input), copies);
        DeviceBuffer output = kernel == Kernel.ARGMAX
                ? gpu.allocate((long) batch * Integer.BYTES)
                : Halves.allocate(gpu, rows(), width);
        Consumer<DeviceBuffer> call = switch (kernel) {
            case RMSNORM -> {
                GpuRmsNorm norm = new GpuRmsNorm(gpu, width, batch, Inputs.NORM_EPSILON);
                DeviceBuffer weights = Halves.upload(gpu, normWeights());
                long half = output.bytes() / 2;
                yield x -> norm.addAndApply(
                        weights,
                        x.slice(0, half),
                        x.slice(half, half),
                        output.slice(0, half),
                        output.slice(half, half));
            }
            case SWIGLU -> {
                GpuSwiGlu swiGlu = new GpuSwiGlu(gpu, width, batch);
                yield x -> swiGlu.apply(x, output);
            }
            default -> {
                GpuArgmax argmax = new GpuArgmax(gpu, width, batch);
                yield x -> argmax.apply(x, output);
            }
        };
        return new Launches(copy -> call.accept(inputs.get(copy)), output);
    }
}
