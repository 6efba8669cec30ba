package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.Rows.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The loops read and write by address, so these checks are all that stands between a mistake and a crash. */
class TiledProductTest {
    private final Panels layout = new Panels(64, 64, Precision.BF16);
    private final TiledProduct product = new TiledProduct(layout, TiledProduct.Join.SIDE_BY_SIDE, 2, true);
    private final MemorySegment memory = Arena.ofAuto().allocate(2 * layout.bytes(64));
    private final long[] starts = {0, layout.bytes(64)};
    private final Scratch left = new Scratch(128);
    private final Bands sums = new Bands(2, 128);

    @Test
    void whatWouldLeaveItsMemoryIsRefused() {
        product.accumulate(left, memory, starts, 64, 128, sums);

        assertThat(List.<Runnable>of(
                        () -> product.accumulate(left, memory.asSlice(1), starts, 64, 128, sums),
                        () -> product.accumulate(left, memory, new long[] {-1, 0}, 64, 128, sums),
                        () -> product.accumulate(left, memory, starts, 64, 129, new Bands(2, 256)),
                        () -> product.accumulate(new Scratch(127), memory, starts, 64, 128, sums),
                        () -> product.accumulate(left, memory, starts, 64, 128, new Bands(2, 96)),
                        () -> product.interleave(memory, 0, 65, 1, left),
                        () -> sums.row(1).clear(0, 129)))
                .allSatisfy(call -> assertThatThrownBy(call::run).isInstanceOf(IndexOutOfBoundsException.class));
        assertRefused(() -> product.accumulate(left, memory, starts, 65, 128, sums), "no corner of 65 x 128");
        assertRefused(() -> product.accumulate(left, memory, starts, 64, 128, new Bands(1, 256)), "of 2 rows");
        assertRefused(
                () -> product.accumulate(left, MemorySegment.ofArray(new int[4096]), starts, 64, 128, sums),
                "off the heap");
    }
}
