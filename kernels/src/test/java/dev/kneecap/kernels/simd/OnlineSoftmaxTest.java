package dev.kneecap.kernels.simd;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class OnlineSoftmaxTest {
    private final OnlineSoftmax softmax = new OnlineSoftmax(1, 1);
    private final Scratch scores = new Scratch(4096);

    @Test
    void weightsArePowersOfTwoDownToUnderflow() {
        for (int i = 0; i < scores.size(); i++) {
            scores.set(i, -i * 0.037f);
        }

        softmax.add(scores, 0, scores.size());

        for (int i = 0; i < scores.size(); i++) {
            double exact = Math.pow(2, -i * 0.037f);
            assertThat((double) scores.memory().getAtIndex(JAVA_FLOAT, i))
                    .isCloseTo(exact, within(3e-7 * exact + 0x1p-125));
        }
    }

    @Test
    void aGreaterScoreShrinksTheEarlierWeights() {
        softmax.add(scores, 0, 3);
        scores.set(0, 2);

        assertThat(softmax.add(scores, 0, 1)).isCloseTo(0.25f, within(1e-7f));
        assertThat(softmax.totalWeight()).isCloseTo(3 * 0.25f + 1, within(1e-6f));
    }
}
