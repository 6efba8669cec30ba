package dev.kneecap.kernels.layer;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Rows;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.attention.PagedKvCache;
import dev.kneecap.kernels.product.GgmlMatrix;
import dev.kneecap.kernels.product.PackedWeights;
import dev.kneecap.kernels.reference.Reference;
import dev.kneecap.kernels.reference.ReferenceLayer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecoderLayerTest {
    private static final int HIDDEN = 96;

    private final Random random = new Random(1);
    private final LayerShape shape =
            new LayerShape(new AttentionShape(4, 2, 16, 16, Precision.F32), HIDDEN, 160, 1e4, 1e-5);
    private final Map<Projection, GgmlMatrix> matrices = new EnumMap<>(Projection.class);
    private final float[][] norms = Rows.gaussian(random, 2, HIDDEN, 1);

    private DecoderLayer layer(Precision precision, Team team) {
        Arena arena = Arena.ofAuto();
        for (Projection each : Projection.values()) {
            float[][] values = Rows.gaussian(random, shape.outputs(each), shape.inputs(each), 0.1);
            matrices.put(each, GgmlMatrix.encode(values, precision, arena));
        }
        var cache = new PagedKvCache(shape.attention(), 6, arena);
        return new DecoderLayer(
                shape, each -> PackedWeights.pack(matrices.get(each), arena), norms[0], norms[1], cache, team);
    }

    @ParameterizedTest
    @CsvSource({"BF16, 1", "Q4_0, 2"})
    void sequencesThatJoinAndLeaveMatchDoublePrecisionStepAfterStep(Precision precision, int threads) {
        try (Team team = new Team(threads)) {
            DecoderLayer layer = layer(precision, team);
            var reference = new ReferenceLayer(
                    shape, (each, x) -> Reference.product(matrices.get(each), x), norms[0], norms[1]);
            int[][] tables = {{4, 1}, {0, 5}, {3, 2}};
            List<List<float[]>> kv =
                    Stream.<List<float[]>>generate(ArrayList::new).limit(6).toList();
            for (int size : new int[] {1, 2, 3, 3, 2, 1, 3, 2, 3, 1, 2, 2, 3, 2, 3, 2, 2, 3, 2, 3}) {
                int[] lengths =
                        IntStream.range(0, size).map(s -> kv.get(s).size() + 1).toArray();
                float[][] x = Rows.gaussian(random, size, HIDDEN, 1);
                MemorySegment hidden = Rows.segment(x);

                layer.step(new DecodeBatch(lengths, Arrays.copyOf(tables, size)), hidden, hidden);

                Rows.assertRows(
                        hidden, size, s -> reference.step(Reference.doubles(x[s]), kv.get(s), kv.get(3 + s)), 2e-5);
            }
        }
    }

    @Test
    void aCompiledStepAllocatesNothing() {
        DecoderLayer layer = layer(Precision.BF16, Team.SOLO);
        var batch = new DecodeBatch(new int[] {19}, new int[][] {{0, 1}});
        MemorySegment input = Rows.segment(Rows.gaussian(random, 1, HIDDEN, 1));
        MemorySegment output = Rows.poisoned(HIDDEN);
        Rows.assertStopsAllocating(() -> layer.step(batch, input, output));
    }

    @Test
    void aBadBatchIsRefused() {
        DecoderLayer layer = layer(Precision.F32, Team.SOLO);
        MemorySegment row = Rows.segment(new float[HIDDEN]);
        Rows.assertRefused(() -> layer.step(new DecodeBatch(new int[] {1}, new int[][] {{6}}), row, row), "block 6");
        Rows.assertRefused(() -> layer.step(new DecodeBatch(new int[2], new int[2][]), row, row), "must be 768 bytes");
    }
}
