package dev.kneecap.kernels.product;

import static dev.kneecap.kernels.Rows.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Rows;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SkinnyProductTest {
    private static final SkinnyProduct PRODUCT = new SkinnyProduct(Team.SOLO);

    private static PackedWeights pack(GgmlMatrix matrix) {
        return PackedWeights.pack(matrix, Arena.ofAuto());
    }

    private static GgmlMatrix encode(Precision precision, float[]... rows) {
        return GgmlMatrix.encode(rows, precision, Arena.ofAuto());
    }

    private static void assertRight(SkinnyProduct product, GgmlMatrix matrix, float[][] x, double tolerance) {
        MemorySegment output = Rows.poisoned(x.length * matrix.outputs());
        product.multiply(pack(matrix).copy(Arena.ofAuto()), Rows.segment(x), output);
        Rows.assertRows(output, x.length, row -> Reference.product(matrix, Reference.doubles(x[row])), tolerance);
    }

    @Property(seed = "1", tries = 40)
    void raggedShapesMatchDoublePrecision(@ForAll Precision precision, @ForAll long seed) {
        Random random = new Random(seed);
        int inputs = precision.isQuantized() ? 32 * random.nextInt(1, 19) : random.nextInt(1, 600);
        GgmlMatrix matrix = encode(precision, Rows.gaussian(random, random.nextInt(8, 140), inputs, 0.02));
        assertRight(PRODUCT, matrix, Rows.gaussian(random, random.nextInt(1, 8), inputs, 1), 1e-5);
    }

    @ParameterizedTest
    @EnumSource
    void everyTileHeightAndTheLargestBatchAreRight(Precision precision) {
        Random random = new Random(2);
        GgmlMatrix matrix = encode(precision, Rows.gaussian(random, 19, 64, 1));
        for (int batch : new int[] {64, 1, 2, 3, 4, 5, 6, 7, 8, 13}) {
            assertRight(PRODUCT, matrix, Rows.gaussian(random, batch, 64, 1), 1e-5);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theScaleOfTheOperandsDoesNotMatter(Precision precision) {
        Random random = new Random(3);
        for (double weights : new double[] {1e-5, 1e4}) {
            for (double activations : new double[] {1e-12, 1e18}) {
                GgmlMatrix matrix = encode(precision, Rows.gaussian(random, 20, 64, weights));
                assertRight(PRODUCT, matrix, Rows.gaussian(random, 1, 64, activations), 1e-5);
                assertRight(PRODUCT, matrix, Rows.gaussian(random, 2, 64, activations), 1e-5);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"F16, 65536", "F16, 20000", "BF16, 65536"})
    void everyFiniteValueWidensExactly(Precision precision, int codes) {
        float[][] rows = IntStream.range(0, codes)
                .mapToObj(code -> new float[] {precision.decode(code)})
                .filter(row -> Float.isFinite(row[0]))
                .toArray(float[][]::new);
        MemorySegment output = Rows.poisoned(rows.length);
        PRODUCT.multiply(pack(encode(precision, rows)), Rows.segment(new float[] {1}), output);
        assertThat(IntStream.range(0, rows.length).filter(i -> output.getAtIndex(JAVA_FLOAT, i) != rows[i][0]))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void longRowsAreTakenInSeveralPasses(Precision precision) {
        Random random = new Random(7);
        GgmlMatrix matrix = encode(precision, Rows.gaussian(random, 3, 1024 + 32, 1));
        assertRight(PRODUCT, matrix, Rows.gaussian(random, 9, 1024 + 32, 1), 1e-5);
    }

    @Test
    void blocksAreReadAsGgmlLaysThemOut() {
        // A scale of 0.5, and then the integers.
        byte[] q4 = Arrays.copyOf(new byte[] {0x00, 0x38, (byte) 0xF0, 0x19}, 18);
        var four = new GgmlMatrix(1, 32, Precision.Q4_0, MemorySegment.ofArray(q4));
        assertThat(Stream.of(0, 1, 16, 17).map(i -> four.get(0, i))).containsExactly(-4f, 0.5f, 3.5f, -3.5f);

        byte[] q8 = Arrays.copyOf(new byte[] {0x00, 0x38, -128, 127}, 34);
        var eight = new GgmlMatrix(1, 32, Precision.Q8_0, MemorySegment.ofArray(q8));
        assertThat(Stream.of(0, 1, 2).map(i -> eight.get(0, i))).containsExactly(-64f, 63.5f, 0f);
        assertRight(PRODUCT, eight, Rows.gaussian(new Random(1), 1, 32, 1), 1e-6);
    }

    @ParameterizedTest
    @CsvSource({"Q8_0, 0.005", "Q4_0, 0.126"})
    void quantizingKeepsValuesWithinAStep(Precision precision, double tolerance) {
        float[] row = Rows.gaussian(new Random(1), 1, 96, 1)[0];
        GgmlMatrix matrix = encode(precision, row);
        double[] got = IntStream.range(0, 96).mapToDouble(i -> matrix.get(0, i)).toArray();
        assertThat(Reference.error(Reference.doubles(row), got)).isLessThan(tolerance);
    }

    @Test
    void aNanSpoilsNeitherAnotherRowNorALaterCall() {
        GgmlMatrix matrix = encode(Precision.BF16, Rows.gaussian(new Random(1), 9, 6, 1));
        float[][] x = Rows.gaussian(new Random(2), 2, 6, 1);
        x[0][5] = Float.NaN;
        MemorySegment output = Rows.poisoned(18);
        PRODUCT.multiply(pack(matrix), Rows.segment(x), output);
        Rows.assertRows(output.asSlice(36), 1, _ -> Reference.product(matrix, Reference.doubles(x[1])), 1e-5);

        assertRight(
                PRODUCT,
                encode(Precision.BF16, Rows.gaussian(new Random(3), 40, 5, 1)),
                Rows.gaussian(new Random(4), 2, 5, 1),
                1e-5);
    }

    @Test
    void threadsShareTheOutputs() {
        Random random = new Random(4);
        try (Team team = new Team(3)) {
            GgmlMatrix matrix = encode(Precision.Q4_0, Rows.gaussian(random, 700, 32, 1));
            assertRight(new SkinnyProduct(team), matrix, Rows.gaussian(random, 3, 32, 1), 1e-5);
        }
    }

    @ParameterizedTest
    @EnumSource
    void compiledCallsAllocateNothingAndAreStillRight(Precision precision) {
        GgmlMatrix matrix = encode(precision, Rows.gaussian(new Random(5), 64, 64, 1));
        PackedWeights weights = pack(matrix);
        for (int batch : new int[] {1, 8}) {
            float[][] x = Rows.gaussian(new Random(6), batch, 64, 1);
            MemorySegment input = Rows.segment(x);
            MemorySegment output = Rows.poisoned(batch * 64);
            Rows.assertStopsAllocating(() -> PRODUCT.multiply(weights, input, output));
            assertRight(PRODUCT, matrix, x, 1e-5);
        }
    }

    @Test
    void badOperandsAreRefused() {
        PackedWeights weights = pack(encode(Precision.F32, new float[4], new float[4]));
        assertRefused(() -> PRODUCT.multiply(weights, Rows.poisoned(5), Rows.poisoned(2)), "whole rows of 4");
        assertRefused(() -> PRODUCT.multiply(weights, Rows.poisoned(8), Rows.poisoned(2)), "must be 16 bytes");
        assertRefused(() -> PRODUCT.multiply(weights, Rows.poisoned(0), Rows.poisoned(0)), "batch must be from 1");
        assertRefused(() -> encode(Precision.Q4_0, new float[40]), "multiple of 32 inputs");
        assertRefused(() -> new GgmlMatrix(2, 32, Precision.Q8_0, Rows.poisoned(16)), "is 68 bytes");
        assertRefused(() -> pack(encode(Precision.F16, new float[] {1, 1e5f})), "weight 1 of output 0");
    }

    @Test
    void weightsWhoseArenaIsClosedAreNotRead() {
        PackedWeights weights;
        try (Arena arena = Arena.ofConfined()) {
            weights = PackedWeights.pack(encode(Precision.F32, new float[4]), arena);
        }
        assertThatThrownBy(() -> PRODUCT.multiply(weights, Rows.poisoned(4), Rows.poisoned(1)))
                .isInstanceOf(IllegalStateException.class);
    }
}
