package dev.kneecap.kernels.rows;

import static dev.kneecap.kernels.Rows.assertRefused;
import static dev.kneecap.kernels.Rows.assertRows;
import static dev.kneecap.kernels.reference.Reference.doubles;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.kernels.Rows;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowKernelsTest {
    @ParameterizedTest
    @CsvSource({"1, 1", "7, 1e-20", "33, 1", "1025, 30", "3001, 1", "130, 1e37"})
    void raggedWidthsAndExtremeValuesMatchDoublePrecision(int width, double scale) {
        Random random = new Random(width);
        float[][] x = Rows.gaussian(random, 3, width, scale);
        float[][] other = Rows.gaussian(random, 3, width, 0.5);
        MemorySegment input = Rows.segment(x);
        MemorySegment output = Rows.poisoned(3 * width);
        try (Team team = new Team(2)) {
            new RmsNorm(other[0], 1e-5, team).apply(input, output);
            assertRows(output, 3, row -> Reference.rmsNorm(doubles(x[row]), other[0], 1e-5), 2e-6);

            new SwiGlu(width, team).apply(input, Rows.segment(other), output);
            assertRows(output, 3, row -> Reference.swiGlu(doubles(x[row]), doubles(other[row])), 2e-6);

            new Softmax(width, team).apply(input, output);
            assertRows(output, 3, row -> Reference.softmax(doubles(x[row])), 2e-6);

            MemorySegment places = Rows.poisoned(3);
            new Argmax(width, team).apply(input, places);
            assertThat(places.toArray(JAVA_INT))
                    .isEqualTo(Stream.of(x)
                            .mapToInt(row -> Reference.argmax(doubles(row)))
                            .toArray());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 22, 64, 128})
    void ropeIsRightInPlaceAtAnyPosition(int headSize) {
        float[][] x = Rows.gaussian(new Random(1), 3, 3 * headSize, 1);
        int[] positions = {0, 17, 10_000_000};
        MemorySegment rows = Rows.segment(x);
        new Rope(3, Rope.frequencies(headSize, 5e5), Team.SOLO).apply(positions, rows, rows);
        assertRows(rows, 3, row -> Reference.rope(doubles(x[row]), headSize, 5e5, positions[row]), 1e-6);
    }

    @Test
    void minusInfinityMasksALogit() {
        MemorySegment row = Rows.segment(new float[] {Float.NEGATIVE_INFINITY, -3e38f, -3e38f});
        new Softmax(3, Team.SOLO).apply(row, row);
        assertThat(row.toArray(JAVA_FLOAT)).containsExactly(0, 0.5f, 0.5f);
    }

    @Test
    void argmaxTakesTheFirstOfEqualsAndPassesOverNans() {
        float[][] x = new float[3][2100];
        x[0][0] = Float.NaN;
        x[0][1500] = x[0][1501] = x[0][2099] = Float.POSITIVE_INFINITY;
        Arrays.fill(x[1], Float.NaN);
        Arrays.fill(x[2], -2);
        x[2][2099] = -1;
        MemorySegment places = Rows.poisoned(3);
        new Argmax(2100, Team.SOLO).apply(Rows.segment(x), places);
        assertThat(places.toArray(JAVA_INT)).containsExactly(1500, 0, 2099);
    }

    @Test
    void badSizesAreRefused() {
        MemorySegment eight = Rows.poisoned(8);
        assertRefused(() -> new Softmax(0, Team.SOLO), "a row must have");
        assertRefused(() -> new Softmax(3, Team.SOLO).apply(eight, eight), "whole rows of 3");
        assertRefused(() -> new Argmax(4, Team.SOLO).apply(eight, eight), "must be 8 bytes");
        assertRefused(() -> new SwiGlu(4, Team.SOLO).apply(eight, Rows.poisoned(4), eight), "up must be 32 bytes");
        assertRefused(() -> new Rope(1, new double[2], Team.SOLO).apply(new int[1], eight, eight), "too few");
        assertRefused(() -> new RmsNorm(new float[4], 0, Team.SOLO), "epsilon");
    }
}
