package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.jmh.kernels.problem.Inputs;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.cuda.Halves;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Seeded activations that bf16 holds exactly, so that the reference sees what the kernel does. */
final class Bf16Inputs {
    private Bf16Inputs() {}

    static DeviceBuffer upload(CudaDevice gpu, int rows, IntFunction<float[]> row) {
        return Halves.upload(gpu, IntStream.range(0, rows).mapToObj(row).toArray(float[][]::new));
    }

    /** Each row has its own seed, so that checking one does not draw them all. */
    static float[] row(long seed, int row, int width, double deviation) {
        return Inputs.rounded(Precision.BF16, Inputs.gaussian(seed << Integer.SIZE | row, 1, width, deviation))[0];
    }
}
