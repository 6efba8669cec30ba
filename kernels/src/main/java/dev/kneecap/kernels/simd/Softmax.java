package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/** The two passes of a base-2 softmax over {@code scores[from, from + length)}; the length is whole vectors. */
public final class Softmax {
    /** Adding this rounds a small float to an integer, and leaves that integer plus f32's bias in the low bits. */
    private static final float ROUNDER = 0x1.8p23f + 127;

    private static final float LEAST_EXPONENT = -125;

    // The Taylor series of 2^x. On [-1/2, 1/2] its relative error is under 2e-7.
    private static final float C1 = (float) Math.log(2);
    private static final float C2 = C1 * C1 / 2;
    private static final float C3 = C2 * C1 / 3;
    private static final float C4 = C3 * C1 / 4;
    private static final float C5 = C4 * C1 / 5;
    private static final float C6 = C5 * C1 / 6;

    private Softmax() {}

    /** The greatest of the scores and {@code floor}. */
    public static float max(float[] scores, int from, int length, float floor) {
        FloatVector max = FloatVector.broadcast(FLOATS, floor);
        for (int i = 0; i < length; i += COUNT) {
            FloatVector score = FloatVector.fromArray(FLOATS, scores, from + i);
            // Faster than max(), which has to order NaNs and signed zeros.
            max = max.blend(score, score.compare(VectorOperators.GT, max));
        }
        return max.reduceLanes(VectorOperators.MAX);
    }

    /**
     * Writes the bits of {@code gain * 2^(gain * (score - max))} to the same places in {@code weights}, and returns
     * their sum. No score may exceed {@code max}. The Vector API's own EXP is a vector only on some platforms.
     */
    public static float weigh(float[] scores, int from, int length, float max, float gain, int[] weights) {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < length; i += COUNT) {
            FloatVector exponent =
                    FloatVector.fromArray(FLOATS, scores, from + i).sub(max).mul(gain);
            FloatVector rounded = exponent.add(ROUNDER);
            FloatVector x = exponent.sub(rounded.sub(ROUNDER));
            FloatVector power = rounded.reinterpretAsInts()
                    .lanewise(VectorOperators.LSHL, 23)
                    .reinterpretAsFloats();
            FloatVector series = x.fma(splat(C6), splat(C5))
                    .fma(x, splat(C4))
                    .fma(x, splat(C3))
                    .fma(x, splat(C2))
                    .fma(x, splat(C1))
                    .fma(x, splat(1));
            FloatVector weight = series.mul(power.mul(gain)).blend(0f, exponent.lt(LEAST_EXPONENT));
            weight.reinterpretAsInts().intoArray(weights, from + i);
            sum = sum.add(weight);
        }
        return sum.reduceLanes(VectorOperators.ADD);
    }

    private static FloatVector splat(float value) {
        return FloatVector.broadcast(FLOATS, value);
    }
}
