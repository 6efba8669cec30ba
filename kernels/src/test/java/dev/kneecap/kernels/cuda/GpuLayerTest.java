package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.driver.CudaGraph;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.layer.LayerShape;
import dev.kneecap.kernels.layer.Projection;
import dev.kneecap.kernels.product.GgmlMatrix;
import dev.kneecap.kernels.reference.Reference;
import dev.kneecap.kernels.reference.ReferenceLayer;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuLayerTest extends OnGpu {
    /** A dozen roundings to bf16 lie between the input and the output. */
    private static final double TOLERANCE = 0.02;

    /** Hopper's kernels overlap, and Ampere's do not. The second step takes a sequence into a new block. */
    @ParameterizedTest
    @CsvSource({"9,BF16,128", "9,F16,64", "8,BF16,64"})
    void oneGraphServesEveryStepAsTheSequencesGrow(int major, Precision kvType, int headSize) {
        reopenWith("major", major);
        var shape = new LayerShape(new AttentionShape(4, 2, headSize, 16, kvType), 160, 224, 5e5, 1e-5);
        Map<Projection, GgmlMatrix> matrices = new EnumMap<>(Projection.class);
        Stream.of(Projection.values())
                .forEach(each -> matrices.put(each, matrix(shape.outputs(each), shape.inputs(each))));
        float[][] norms = draw(2, 160, 1);
        var reference =
                new ReferenceLayer(shape, (each, x) -> Reference.product(matrices.get(each), x), norms[0], norms[1]);
        GpuLayerWeights weights = GpuLayerWeights.upload(gpu, matrices::get, norms[0], norms[1])
                .copies(gpu, 2)
                .getLast();
        Sequences sequences = new Sequences(shape.attention(), 3, 0, 15, 150);
        GpuBatch batch = new GpuBatch(gpu, sequences.cache, 153, sequences.batch(1));
        GpuLayer layer = new GpuLayer(gpu, shape, batch);
        DeviceBuffer rows = poisoned(3, 160);
        CudaGraph step = gpu.capture(() -> layer.step(weights, sequences.cache, rows, rows));

        for (int i = 0; i < 3; i++) {
            float[][] x = draw(3, 160, 0.3);
            gpu.copy(Halves.upload(gpu, x), rows);
            batch.set(sequences.batch(1));
            step.launch();
            assertRows(
                    rows,
                    3,
                    row -> reference.step(
                            Reference.doubles(x[row]), sequences.keys.get(row), sequences.values.get(row)),
                    TOLERANCE);
        }
    }
}
