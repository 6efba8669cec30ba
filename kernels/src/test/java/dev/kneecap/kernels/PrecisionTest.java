package dev.kneecap.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrecisionTest {
    @Test
    void bf16RoundsToNearestAndTiesToEven() {
        assertThat(Precision.BF16.round(1 + 0x1p-8f)).isEqualTo(1);
        assertThat(Precision.BF16.round(1 + 0x1.01p-8f)).isEqualTo(1 + 0x1p-7f);
        assertThat(Precision.BF16.round(-1 - 0x3p-8f)).isEqualTo(-1 - 0x1p-6f);
        assertThat(Precision.BF16.round(Float.MAX_VALUE)).isEqualTo(Float.POSITIVE_INFINITY);
        assertThat(Precision.BF16.round(Float.intBitsToFloat(0x7FFFFFFF))).isNaN();
    }

    @Test
    void f16HasItsOwnRange() {
        assertThat(Precision.F16.round(65_519)).isEqualTo(65_504);
        assertThat(Precision.F16.round(0x1.2p-24f)).isEqualTo(0x1p-24f);
    }
}
