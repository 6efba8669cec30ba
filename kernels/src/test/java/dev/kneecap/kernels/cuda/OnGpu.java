package dev.kneecap.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Rows;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.cuda.driver.TestGpu;
import dev.kneecap.kernels.product.GgmlMatrix;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/** A GPU for each test, and operands that bf16 holds exactly, so that all the error is the kernel's. */
@Tag("cuda")
abstract class OnGpu {
    /** One rounding to bf16, and a little for the f32 sums. */
    static final double ONE_ROUNDING = 1.05 / 256;

    final Random random = new Random(7);
    CudaDevice gpu;

    @BeforeEach
    void open() {
        gpu = TestGpu.open();
    }

    @AfterEach
    void close() {
        if (gpu != null) {
            gpu.close();
        }
    }

    /** Changes to a stand-in with one variable set. A real GPU stays as it is. */
    void reopenWith(String variable, int value) {
        gpu.close();
        TestGpu.with(variable, value, this::open);
    }

    float[][] draw(Precision precision, int rows, int width, double deviation) {
        float[][] values = Rows.gaussian(random, rows, width, deviation);
        for (float[] row : values) {
            for (int i = 0; i < width; i++) {
                row[i] = precision.round(row[i]);
            }
        }
        return values;
    }

    float[][] draw(int rows, int width, double deviation) {
        return draw(Precision.BF16, rows, width, deviation);
    }

    GgmlMatrix matrix(int outputs, int inputs) {
        return GgmlMatrix.encode(draw(outputs, inputs, 1 / Math.sqrt(inputs)), Precision.BF16, Arena.ofAuto());
    }

    DeviceBuffer poisoned(int rows, int width) {
        DeviceBuffer buffer = Halves.allocate(gpu, rows, width);
        gpu.fill(buffer, (byte) 0xFF);
        return buffer;
    }

    void assertRows(DeviceBuffer got, int rows, IntFunction<double[]> exact, double tolerance) {
        double[] values = Halves.decode(gpu.download(got));
        int width = values.length / rows;
        for (int row = 0; row < rows; row++) {
            assertThat(Reference.error(exact.apply(row), Arrays.copyOfRange(values, row * width, (row + 1) * width)))
                    .as("error in row %d", row)
                    .isBetween(0.0, tolerance);
        }
    }

    /** Sequences in shuffled blocks of a cache whose other slots are NaN. The lists of tokens may grow. */
    final class Sequences {
        final List<List<float[]>> keys = new ArrayList<>();
        final List<List<float[]>> values = new ArrayList<>();
        final GpuKvCache cache;
        final int[][] tables;

        Sequences(AttentionShape shape, int room, int... cached) {
            int blocks = IntStream.of(cached)
                    .map(tokens -> shape.blocksFor(tokens + room))
                    .sum();
            cache = GpuKvCache.allocate(gpu, shape, blocks);
            gpu.fill(cache.memory(), (byte) 0xFF);
            List<Integer> free =
                    new ArrayList<>(IntStream.range(0, blocks).boxed().toList());
            Collections.shuffle(free, random);
            tables = new int[cached.length][];
            for (int s = 0; s < cached.length; s++) {
                keys.add(new ArrayList<>(List.of(draw(shape.kvType(), cached[s], shape.kvFloats(), 2))));
                values.add(new ArrayList<>(List.of(draw(shape.kvType(), cached[s], shape.kvFloats(), 1))));
                tables[s] = IntStream.generate(free::removeLast)
                        .limit(shape.blocksFor(cached[s] + room))
                        .toArray();
                for (int from = 0; from < cached[s]; from += shape.blockSize()) {
                    int to = Math.min(from + shape.blockSize(), cached[s]);
                    cache.put(
                            gpu,
                            tables[s][from / shape.blockSize()],
                            keys.get(s).subList(from, to),
                            values.get(s).subList(from, to));
                }
            }
        }

        DecodeBatch batch(int newTokens) {
            return new DecodeBatch(
                    keys.stream().mapToInt(tokens -> tokens.size() + newTokens).toArray(), tables);
        }
    }
}
