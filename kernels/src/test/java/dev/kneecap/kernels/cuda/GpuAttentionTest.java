package dev.kneecap.kernels.cuda;

import static dev.kneecap.kernels.Rows.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.reference.Reference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuAttentionTest extends OnGpu {
    private static final AttentionShape SMALL = new AttentionShape(4, 2, 64, 16, Precision.BF16);

    private void check(AttentionShape shape, double queryDeviation, int... lengths) {
        Sequences sequences = new Sequences(shape, 0, lengths);
        float[][] queries = draw(lengths.length, shape.queryFloats(), queryDeviation);
        DeviceBuffer output = poisoned(lengths.length, shape.queryFloats());
        GpuBatch batch =
                new GpuBatch(gpu, sequences.cache, IntStream.of(lengths).max().orElseThrow(), sequences.batch(0));
        new GpuAttention(gpu, batch).attend(sequences.cache, Halves.upload(gpu, queries), output);
        // The weights are rounded to the cache's type, and then the output to bf16.
        assertRows(
                output,
                lengths.length,
                row -> Reference.attention(
                        shape, Reference.doubles(queries[row]), sequences.keys.get(row), sequences.values.get(row)),
                2 * ONE_ROUNDING);
    }

    @ParameterizedTest
    @CsvSource({
        "BF16,128,8,2,16",
        "F16,128,7,1,32",
        "BF16,64,3,3,48",
        "F16,64,16,1,16",
        "BF16,128,18,2,16",
        "F16,64,42,2,64"
    })
    void aRaggedBatchIsRight(Precision type, int headSize, int heads, int kvHeads, int blockSize) {
        check(new AttentionShape(heads, kvHeads, headSize, blockSize, type), 1, 1, 16, 17, 1100, 2, 63, 200);
    }

    @Test
    void everyLengthOfTheLastTileIsRight() {
        check(SMALL, 1, IntStream.rangeClosed(1, 33).toArray());
    }

    /** Flat scores give every token a say, and sharp ones would overflow without the running maximum. */
    @ParameterizedTest
    @CsvSource({"0.01", "1", "300"})
    void oneContextIsSplitAmongAllTheBlocksOfAnH100(double queryDeviation) {
        reopenWith("multiprocessors", 132);
        check(new AttentionShape(4, 1, 128, 256, Precision.BF16), queryDeviation, 2500);
    }

    /** As when draft tokens are verified: one row's new token is in a tile that is not the other row's last. */
    @Test
    void aTokenThatAnotherRowAppendsIsSeen() {
        Sequences sequences = new Sequences(SMALL, 2, 15);
        int[] table = sequences.tables[0];
        var batch =
                new GpuBatch(gpu, sequences.cache, 17, new DecodeBatch(new int[] {17, 16}, new int[][] {table, table}));
        var rope = new GpuRope(gpu, batch, 5e5);
        var attention = new GpuAttention(gpu, batch);
        DeviceBuffer qkv = Halves.upload(gpu, draw(2, GpuRope.width(SMALL), 1));
        DeviceBuffer queries = poisoned(2, SMALL.queryFloats());
        DeviceBuffer overlapped = poisoned(2, SMALL.queryFloats());
        DeviceBuffer afterwards = poisoned(2, SMALL.queryFloats());

        rope.apply(qkv, queries, sequences.cache);
        attention.attend(sequences.cache, queries, overlapped);
        gpu.synchronize();
        attention.attend(sequences.cache, queries, afterwards);

        assertThat(Halves.decode(gpu.download(overlapped)))
                .doesNotContain(Double.NaN)
                .isEqualTo(Halves.decode(gpu.download(afterwards)));
    }

    @Test
    void refusesWhatDoesNotFit() {
        Sequences sequences = new Sequences(SMALL, 0, 20);
        GpuKvCache cache = sequences.cache;
        GpuBatch batch = new GpuBatch(gpu, cache, 20, sequences.batch(0));
        DeviceBuffer queries = poisoned(1, SMALL.queryFloats());
        assertRefused(() -> batch.set(new DecodeBatch(new int[] {20}, new int[][] {{0, 2}})), "block 2 is outside");
        assertRefused(() -> batch.set(new DecodeBatch(new int[] {20}, new int[][] {{0}})), "has length 20");
        assertRefused(() -> batch.set(sequences.batch(1)), "from 1 to 20, not 21");
        assertRefused(() -> batch.set(new DecodeBatch(new int[0], new int[0][])), "1 sequences, not 0");
        assertRefused(
                () -> new GpuAttention(gpu, batch).attend(GpuKvCache.allocate(gpu, SMALL, 1), queries, queries),
                "a cache of 2 blocks");
        assertRefused(() -> GpuKvCache.checkShape(new AttentionShape(1, 1, 96, 16, Precision.F16)), "head size");
        assertRefused(() -> GpuKvCache.checkShape(new AttentionShape(1, 1, 64, 8, Precision.F16)), "block size");
        assertRefused(() -> GpuKvCache.checkShape(new AttentionShape(1, 1, 64, 16, Precision.F32)), "not f32");
    }
}
