package dev.kneecap.kernels.cuda;

import static dev.kneecap.kernels.Rows.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuRowKernelsTest extends OnGpu {
    @ParameterizedTest
    @CsvSource({"8,1", "520,1e-4", "4096,1e15", "16384,1"})
    void normIsRightWithAndWithoutAResidual(int width, double deviation) {
        float[] weights = draw(1, width, 1)[0];
        float[][] x = draw(3, width, deviation);
        float[][] residual = draw(3, width, deviation);
        GpuRmsNorm norm = new GpuRmsNorm(gpu, width, 3, 1e-5);
        DeviceBuffer output = poisoned(3, width);
        DeviceBuffer input = Halves.upload(gpu, x);
        norm.apply(Halves.upload(gpu, weights), input, output);
        assertRows(output, 3, row -> Reference.rmsNorm(Reference.doubles(x[row]), weights, 1e-5), ONE_ROUNDING);

        double[][] sums = IntStream.range(0, 3)
                .mapToObj(row -> IntStream.range(0, width)
                        .mapToDouble(i -> Precision.BF16.round(x[row][i] + residual[row][i]))
                        .toArray())
                .toArray(double[][]::new);
        norm.addAndApply(Halves.upload(gpu, weights), input, Halves.upload(gpu, residual), input, output);
        assertRows(input, 3, row -> sums[row], 0);
        assertRows(output, 3, row -> Reference.rmsNorm(sums[row], weights, 1e-5), ONE_ROUNDING);
    }

    @ParameterizedTest
    @CsvSource({"8,2", "1048,2", "1048,1000"})
    void swiGluIsRight(int width, double deviation) {
        float[][] x = draw(3, 2 * width, deviation);
        DeviceBuffer output = poisoned(3, width);
        new GpuSwiGlu(gpu, width, 3).apply(Halves.upload(gpu, x), output);
        assertRows(
                output, 3, row -> Reference.swiGlu(part(x[row], 0, width), part(x[row], width, width)), ONE_ROUNDING);
    }

    @ParameterizedTest
    @CsvSource({"1", "33", "1025", "50257"})
    void argmaxTakesTheFirstOfTheGreatest(int width) {
        float[][] x = draw(6, width, 1);
        x[1][width - 1] = 9;
        x[2][width - 1] = x[2][width / 2] = x[2][width / 3] = Float.POSITIVE_INFINITY;
        x[3][0] = x[3][width / 2] = Float.NaN;
        Arrays.fill(x[4], Float.NEGATIVE_INFINITY);
        Arrays.fill(x[5], -2);
        DeviceBuffer output = poisoned(6, 2);
        new GpuArgmax(gpu, width, 6).apply(Halves.upload(gpu, x), output);
        assertThat(gpu.download(output).toArray(ValueLayout.JAVA_INT))
                .isEqualTo(Stream.of(x)
                        .map(Reference::doubles)
                        .mapToInt(Reference::argmax)
                        .toArray());
    }

    /** The appended token is read back through attention. */
    @ParameterizedTest
    @CsvSource({"BF16,128", "F16,64"})
    void ropeTurnsAndAppendsAtEverySlotOfATile(Precision type, int headSize) {
        var shape = new AttentionShape(4, 2, headSize, 32, type);
        int rows = 19;
        Sequences sequences = new Sequences(shape, 1, IntStream.range(0, rows).toArray());
        float[][] qkv = draw(rows, GpuRope.width(shape), 1);
        GpuBatch batch = new GpuBatch(gpu, sequences.cache, rows, sequences.batch(1));
        DeviceBuffer queries = poisoned(rows, shape.queryFloats());
        new GpuRope(gpu, batch, 1e4).apply(Halves.upload(gpu, qkv), queries, sequences.cache);
        assertRows(
                queries,
                rows,
                row -> Reference.rope(part(qkv[row], 0, shape.queryFloats()), headSize, 1e4, row),
                ONE_ROUNDING);

        float[][] probes = draw(rows, shape.queryFloats(), 0.5);
        new GpuAttention(gpu, batch).attend(sequences.cache, Halves.upload(gpu, probes), queries);
        assertRows(
                queries,
                rows,
                row -> {
                    double[] key =
                            Reference.rope(part(qkv[row], shape.queryFloats(), shape.kvFloats()), headSize, 1e4, row);
                    float[] stored = new float[key.length];
                    IntStream.range(0, key.length).forEach(i -> stored[i] = type.round((float) key[i]));
                    sequences.keys.get(row).add(stored);
                    sequences
                            .values
                            .get(row)
                            .add(Arrays.copyOfRange(qkv[row], qkv[row].length - key.length, qkv[row].length));
                    return Reference.attention(
                            shape, Reference.doubles(probes[row]), sequences.keys.get(row), sequences.values.get(row));
                },
                2 * ONE_ROUNDING);
    }

    @Test
    void ropeKeepsItsPrecisionAtAMillionTokens() {
        var shape = new AttentionShape(1, 1, 128, 16, Precision.BF16);
        int length = 1_000_003;
        GpuKvCache cache = GpuKvCache.allocate(gpu, shape, 1);
        GpuBatch batch = new GpuBatch(
                gpu, cache, length, new DecodeBatch(new int[] {length}, new int[1][shape.blocksFor(length)]));
        float[][] qkv = draw(1, 3 * 128, 1);
        DeviceBuffer queries = poisoned(1, 128);
        new GpuRope(gpu, batch, 5e5).apply(Halves.upload(gpu, qkv), queries, cache);
        assertRows(queries, 1, _ -> Reference.rope(part(qkv[0], 0, 128), 128, 5e5, length - 1), ONE_ROUNDING);
    }

    @Test
    void refusesWidthsThatTheKernelsWouldMisread() {
        assertRefused(() -> new GpuRmsNorm(gpu, 16392, 1, 0), "from 8 to 16384, not 16392");
        assertRefused(() -> new GpuSwiGlu(gpu, 12, 1), "a multiple of 8");
        assertRefused(() -> new GpuArgmax(gpu, 8, 257), "from 1 to 256, not 257");
    }

    private static double[] part(float[] row, int from, int length) {
        return Reference.doubles(Arrays.copyOfRange(row, from, from + length));
    }
}
