package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * A base-2 softmax over scores that arrive in pieces. A weight is {@code gain * 2^(gain * (score - max))}, where
 * {@code max} is the greatest score so far, so earlier weights shrink when a greater score comes.
 */
public final class OnlineSoftmax {
    /** Adding this rounds a small float to an integer, and leaves that integer plus f32's bias in the low bits. */
    private static final float ROUNDER = 0x1.8p23f + 127;

    private static final float LEAST_EXPONENT = -125;

    // The Taylor series of 2^x, good to 2e-7 on [-1/2, 1/2]. The API's own EXP is a vector only on some platforms.
    private static final float C1 = (float) Math.log(2);
    private static final float C2 = C1 * C1 / 2;
    private static final float C3 = C2 * C1 / 3;
    private static final float C4 = C3 * C1 / 4;
    private static final float C5 = C4 * C1 / 5;
    private static final float C6 = C5 * C1 / 6;

    private final float gain;
    private float max = -Float.MAX_VALUE;
    private float totalWeight;

    /** {@code gain} is {@link PanelProduct#gain}, for the product that made the scores and the one that follows. */
    public OnlineSoftmax(float gain) {
        this.gain = gain;
    }

    public void reset() {
        max = -Float.MAX_VALUE;
        totalWeight = 0;
    }

    public float totalWeight() {
        return totalWeight;
    }

    /**
     * Writes the bits of the weights of {@code scores[from, from + length)} to the same places in {@code weights}. It
     * overwrites the rest of the last vector in both arrays.
     *
     * <p>Keep this one method, over the JIT's 325-byte inlining limit and with no helper that takes or gives a vector.
     * Otherwise, in some runs and not others, the inlining budget ends inside it and its vectors go to the heap.
     *
     * @return the factor by which all earlier weights have shrunk
     */
    public float add(float[] scores, int from, int length, int[] weights) {
        int padded = FLOATS.loopBound(length + COUNT - 1);
        Arrays.fill(scores, from + length, from + padded, Float.NEGATIVE_INFINITY);

        FloatVector greatest = FloatVector.broadcast(FLOATS, max);
        for (int i = 0; i < padded; i += COUNT) {
            FloatVector score = FloatVector.fromArray(FLOATS, scores, from + i);
            // Faster than max(), which has to order NaNs and signed zeros.
            greatest = greatest.blend(score, score.compare(VectorOperators.GT, greatest));
        }
        float newMax = greatest.reduceLanes(VectorOperators.MAX);
        float decay = newMax > max ? (float) Math.exp((double) C1 * gain * (max - newMax)) : 1;

        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < padded; i += COUNT) {
            FloatVector exponent =
                    FloatVector.fromArray(FLOATS, scores, from + i).sub(newMax).mul(gain);
            FloatVector rounded = exponent.add(ROUNDER);
            FloatVector x = exponent.sub(rounded.sub(ROUNDER));
            FloatVector power = rounded.reinterpretAsInts()
                    .lanewise(VectorOperators.LSHL, 23)
                    .reinterpretAsFloats();
            FloatVector series = FloatVector.broadcast(FLOATS, C6)
                    .fma(x, FloatVector.broadcast(FLOATS, C5))
                    .fma(x, FloatVector.broadcast(FLOATS, C4))
                    .fma(x, FloatVector.broadcast(FLOATS, C3))
                    .fma(x, FloatVector.broadcast(FLOATS, C2))
                    .fma(x, FloatVector.broadcast(FLOATS, C1))
                    .fma(x, FloatVector.broadcast(FLOATS, 1f));
            FloatVector weight = series.mul(power.mul(gain)).blend(0f, exponent.lt(LEAST_EXPONENT));
            weight.reinterpretAsInts().intoArray(weights, from + i);
            sum = sum.add(weight);
        }
        max = newMax;
        totalWeight = totalWeight * decay + sum.reduceLanes(VectorOperators.ADD);
        return decay;
    }
}
