package dev.kneecap.jmh.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import org.junit.jupiter.api.Test;

class KernelTimingTest {
    @Test
    void ratesFollowFromTheShape() {
        AttentionStep step = new AttentionStep(new AttentionShape(32, 8, 128, 128, Precision.F16), 4, 1000);

        KernelTiming row = KernelTiming.of(Implementation.VECTOR, step, new ForkTiming("vector-256", 2, 0.1, 0), 30);

        // A token holds 2 x 8 x 128 x 2 = 4,096 bytes and costs 4 x 32 x 128 = 16,384 operations.
        assertThat(row.gbPerS()).isCloseTo(8.192, within(1e-9));
        assertThat(row.gflopPerS()).isCloseTo(32.768, within(1e-9));
        assertThat(row.tokensPerS()).isCloseTo(2000, within(1e-9));
        assertThat(row.speedup()).isEqualTo(15);
    }
}
