package dev.kneecap.kernels.attention;

import static dev.kneecap.kernels.Rows.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Rows;
import dev.kneecap.kernels.Team;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AttentionTest {
    private static final AttentionShape SMALL = shape(Precision.F16);

    private static AttentionShape shape(Precision type) {
        return new AttentionShape(6, 1, 64, 32, type);
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F16", "BF16"})
    void everyTailLengthIsRight(Precision type) {
        AttentionCase.gaussian(shape(type), 1, IntStream.rangeClosed(1, 66).toArray())
                .assertKernelsAreRight(1e-5);
    }

    @Test
    void errorStaysSmallOverALongContext() {
        AttentionCase.gaussian(new AttentionShape(2, 1, 32, 128, Precision.BF16), 1, 32_769)
                .assertKernelsAreRight(1e-4);
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F16", "BF16"})
    void scoresFarBeyondTheRangeOfExpPickOneToken(Precision type) {
        for (int sign : new int[] {1, -1}) {
            new AttentionCase(
                            shape(type),
                            new int[] {100},
                            1,
                            random -> sign * 1e9 * random.nextDouble(),
                            random -> 65_504 * random.nextDouble(),
                            Random::nextGaussian)
                    .assertKernelsAreRight(1e-6);
        }
    }

    @Test
    void aNanQuerySpoilsItsOwnHeadAndNoOther() {
        AttentionCase data = AttentionCase.gaussian(SMALL, 1, 40, 40);
        data.queries.setAtIndex(JAVA_FLOAT, 0, Float.NaN);
        for (DecodeAttention kernel : data.kernels()) {
            float[] output = data.run(kernel);
            assertThat(IntStream.range(0, output.length)
                            .filter(i -> Float.isNaN(output[i]))
                            .toArray())
                    .isEqualTo(IntStream.range(0, SMALL.headSize()).toArray());
        }
    }

    @Test
    void aCopiedBlockGivesTheSameResult() {
        AttentionCase data = AttentionCase.gaussian(SMALL, 1, 64);
        VectorAttention kernel = new VectorAttention(data.cache, Team.SOLO);
        kernel.attend(new DecodeBatch(new int[] {64}, new int[][] {{0, 0, -1}}), data.queries, data.output);
        float[] expected = data.output.toArray(JAVA_FLOAT);

        assertThat(data.run(kernel)).isNotEqualTo(expected);
        data.cache.copyBlock(0, 1);
        assertThat(data.run(kernel)).isEqualTo(expected);
    }

    @Test
    void compiledCallsAllocateNothingWithEveryTypeInOneJvm() {
        for (Precision type : List.of(Precision.F32, Precision.F16, Precision.BF16)) {
            AttentionCase data = AttentionCase.gaussian(shape(type), 1, 100, 7);
            for (DecodeAttention kernel : data.kernels()) {
                Rows.assertStopsAllocating(() -> kernel.attend(data.batch, data.queries, data.output));
            }
            data.assertKernelsAreRight(1e-5);
        }
    }

    @Test
    void threadsGiveTheSameBitsAsOne() {
        AttentionShape shape = new AttentionShape(10, 5, 32, 16, Precision.BF16);
        try (Team team = new Team(3)) {
            for (int[] lengths : new int[][] {{270}, {3, 40, 1, 17, 9, 30, 22}}) {
                AttentionCase data = AttentionCase.gaussian(shape, 1, lengths);
                assertThat(data.run(new VectorAttention(data.cache, team)))
                        .isEqualTo(data.run(new VectorAttention(data.cache, Team.SOLO)));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0, sequence 1 has length 0",
        "33, 0, sequence 1 has length 33",
        "1, 2, block 2 is outside",
        "1, -1, block -1 is outside"
    })
    void aBadBatchIsRefusedBeforeAnythingIsWritten(int length, int block, String message) {
        AttentionCase data = AttentionCase.gaussian(SMALL, 1, 5, 5);
        DecodeBatch batch = new DecodeBatch(new int[] {5, length}, new int[][] {{0}, {block}});
        for (DecodeAttention kernel : data.kernels()) {
            assertRefused(() -> kernel.attend(batch, data.queries, data.output), message);
            assertThat(data.output.toArray(JAVA_FLOAT)).containsOnly(0);
        }
    }

    @Test
    void mismatchedSizesAreRefused() {
        AttentionCase data = AttentionCase.gaussian(SMALL, 1, 5);
        for (DecodeAttention kernel : data.kernels()) {
            assertRefused(() -> kernel.attend(data.batch, data.queries.asSlice(4), data.output), "1536 bytes");
            assertRefused(() -> kernel.attend(data.batch, data.queries, data.output.asSlice(4)), "1536 bytes");
        }
        assertRefused(() -> new DecodeBatch(new int[2], new int[1][]), "2 lengths");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 1, 64, 32, query heads",
        "32, 0, 64, 32, among 0",
        "32, 5, 64, 32, among 5",
        "8, 8, 84, 32, head size",
        "8, 8, 288, 32, head size",
        "8, 8, 64, 8, block size"
    })
    void aBadShapeIsRefused(int queryHeads, int kvHeads, int headSize, int blockSize, String message) {
        assertRefused(() -> new AttentionShape(queryHeads, kvHeads, headSize, blockSize, Precision.F16), message);
    }

    @Test
    void theCacheRefusesWhatItCannotHold() {
        PagedKvCache cache = new PagedKvCache(SMALL, 1, Arena.ofAuto());
        float[] zeros = new float[64];
        float[] tooBig = zeros.clone();
        tooBig[63] = 70_000;

        assertRefused(() -> cache.put(0, 0, zeros, tooBig), "70000.0 is not finite in f16");
        assertRefused(() -> cache.put(0, 0, new float[63], zeros), "64 elements");
        assertRefused(() -> cache.put(0, 32, zeros, zeros), "slot 32");
        assertRefused(() -> cache.put(1, 0, zeros, zeros), "block 1");
    }
}
