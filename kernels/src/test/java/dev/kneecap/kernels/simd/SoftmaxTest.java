package dev.kneecap.kernels.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

class SoftmaxTest {
    @Test
    void weightsArePowersOfTwoDownToUnderflow() {
        float[] scores = new float[4096];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = -i * 0.037f;
        }
        int[] weights = new int[scores.length];

        float sum = Softmax.weigh(scores, 0, scores.length, 0, 1, weights);

        for (int i = 0; i < scores.length; i++) {
            double exact = Math.pow(2, scores[i]);
            assertThat((double) Float.intBitsToFloat(weights[i])).isCloseTo(exact, within(3e-7 * exact + 0x1p-125));
        }
        assertThat((double) sum).isCloseTo(1 / (1 - Math.pow(2, -0.037)), withinPercentage(1e-3));
    }
}
