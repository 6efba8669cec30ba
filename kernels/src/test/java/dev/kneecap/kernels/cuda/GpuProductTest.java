package dev.kneecap.kernels.cuda;

import static dev.kneecap.kernels.Rows.assertRefused;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.product.GgmlMatrix;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuProductTest extends OnGpu {
    private void check(int outputs, int inputs, int batch) {
        GgmlMatrix matrix = matrix(outputs, inputs);
        float[][] x = draw(batch, inputs, 1);
        DeviceBuffer output = poisoned(batch, outputs);
        new GpuProduct(gpu, outputs, inputs, batch)
                .multiply(GpuWeights.upload(gpu, List.of(matrix)), Halves.upload(gpu, x), DeviceBuffer.NONE, output);
        assertRows(output, batch, row -> Reference.product(matrix, Reference.doubles(x[row])), ONE_ROUNDING);
    }

    /** Blocks of 2, 3 and 7 tiles take each compiled kernel. The inputs go round the deepest queue, and end unevenly. */
    @ParameterizedTest
    @CsvSource({"1", "8", "9", "16", "17", "32", "33", "64"})
    void everyKernelIsRight(int batch) {
        for (int tilesPerBlock : List.of(2, 3, 7)) {
            check(
                    gpu.properties().multiprocessors() * tilesPerBlock * 16 - 21,
                    tilesPerBlock == 2 ? 2592 : 1312,
                    batch);
        }
    }

    /** Ampere's kernels do not overlap, so their queue is half as deep. */
    @ParameterizedTest
    @CsvSource({"9", "8"})
    void randomShapesAreRight(int major) {
        reopenWith("major", major);
        check(100, 1312, 1);
        for (int i = 0; i < 30; i++) {
            check(random.nextInt(1, 900), 32 * random.nextInt(1, 10), random.nextInt(1, 65));
        }
        check(1, 32, 1);
    }

    @Test
    void stacksMatricesAndAddsAResidualInPlace() {
        List<GgmlMatrix> matrices = List.of(matrix(21, 96), matrix(40, 96));
        float[][] x = draw(3, 96, 1);
        float[][] residual = draw(3, 61, 1);
        DeviceBuffer output = Halves.upload(gpu, residual);
        new GpuProduct(gpu, 61, 96, 3)
                .multiply(GpuWeights.upload(gpu, matrices), Halves.upload(gpu, x), output, output);
        assertRows(
                output,
                3,
                row -> {
                    double[] sums = matrices.stream()
                            .flatMapToDouble(each -> Arrays.stream(Reference.product(each, Reference.doubles(x[row]))))
                            .toArray();
                    Arrays.setAll(sums, i -> sums[i] + residual[row][i]);
                    return sums;
                },
                ONE_ROUNDING);
    }

    @Test
    void refusesWhatItCannotDo() {
        GpuProduct product = new GpuProduct(gpu, 32, 32, 1);
        GpuWeights weights = GpuWeights.upload(gpu, List.of(matrix(32, 32)));
        DeviceBuffer row = poisoned(1, 32);
        GgmlMatrix f16 = GgmlMatrix.encode(draw(1, 32, 1), Precision.F16, Arena.ofAuto());
        assertRefused(() -> new GpuProduct(gpu, 32, 40, 1), "inputs must be a multiple of 32");
        assertRefused(() -> new GpuProduct(gpu, 32, 32, 65), "from 1 to 64, not 65");
        assertRefused(() -> GpuWeights.upload(gpu, List.of(f16)), "bf16, not f16");
        assertRefused(() -> GpuWeights.upload(gpu, List.of(matrix(1, 32), matrix(1, 64))), "cannot be stacked");
        assertRefused(
                () -> new GpuProduct(gpu, 16, 32, 1).multiply(weights, row, DeviceBuffer.NONE, row),
                "16 x 32, not 32 x 32");
        assertRefused(() -> product.multiply(weights, row, DeviceBuffer.NONE, row), "cannot overlap");
        assertRefused(() -> product.multiply(weights, row, DeviceBuffer.NONE, poisoned(2, 32)), "64 bytes, not 128");
        assertRefused(
                () -> product.multiply(weights, poisoned(2, 32).slice(2, 64), DeviceBuffer.NONE, row),
                "multiple of 16");
    }
}
