package dev.kneecap.kernels.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class OnlineSoftmaxTest {
    private final OnlineSoftmax softmax = new OnlineSoftmax(1);
    private final float[] scores = new float[4096];
    private final int[] weights = new int[scores.length];

    @Test
    void weightsArePowersOfTwoDownToUnderflow() {
        for (int i = 0; i < scores.length; i++) {
            scores[i] = -i * 0.037f;
        }

        softmax.add(scores, 0, scores.length, weights);

        for (int i = 0; i < scores.length; i++) {
            double exact = Math.pow(2, scores[i]);
            assertThat((double) Float.intBitsToFloat(weights[i])).isCloseTo(exact, within(3e-7 * exact + 0x1p-125));
        }
    }

    @Test
    void aGreaterScoreShrinksTheEarlierWeights() {
        softmax.add(scores, 0, 3, weights);
        scores[0] = 2;

        assertThat(softmax.add(scores, 0, 1, weights)).isCloseTo(0.25f, within(1e-7f));
        assertThat(softmax.totalWeight()).isCloseTo(3 * 0.25f + 1, within(1e-6f));
    }
}
