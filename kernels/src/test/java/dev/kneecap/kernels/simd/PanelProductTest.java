package dev.kneecap.kernels.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PanelProductTest {
    @ParameterizedTest
    @EnumSource(names = {"F16", "BF16"})
    void widensEveryFiniteValueExactly(Precision precision) {
        int columns = PanelProduct.STRIDE;
        Panels row = new Panels(1, columns, precision);
        float gain = PanelProduct.gain(precision);
        int[] left = new int[PanelProduct.ROWS * PanelProduct.STRIDE];
        left[0] = Float.floatToRawIntBits(gain);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(row.bytes());
            for (int first = 0; first < 1 << 16; first += columns) {
                float[] expected = new float[columns];
                for (int column = 0; column < columns; column++) {
                    float value = precision.decode(first + column);
                    expected[column] = Float.isFinite(value) ? value : 0;
                    row.set(memory, 0, 0, column, expected[column]);
                }
                float[] sums = new float[left.length];
                PanelProduct.accumulate(left, row, memory, 0, 1, columns, sums);
                for (int column = 0; column < columns; column++) {
                    assertThat(sums[column] * gain).isCloseTo(expected[column], within(0f));
                }
            }
        }
    }
}
