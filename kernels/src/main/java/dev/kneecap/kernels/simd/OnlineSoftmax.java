package dev.kneecap.kernels.simd;

/**
 * A softmax over scores that arrive in pieces. A weight is {@code gain * 2^(rate * (score - max))}, where {@code max}
 * is the greatest score so far, so earlier weights shrink when a greater score comes.
 */
public final class OnlineSoftmax {
    private static final double LN_2 = Math.log(2);

    private final float rate;
    private final float gain;
    private float max = -Float.MAX_VALUE;
    private float totalWeight;

    public OnlineSoftmax(float rate, float gain) {
        this.rate = rate;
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
     * Replaces scores with their weights, and the rest of the last vector with zeros.
     *
     * @return the factor by which all earlier weights have shrunk
     */
    public float add(Scratch scores, int from, int length) {
        scores.pad(from, length, Float.NEGATIVE_INFINITY);
        float newMax = scores.max(from, length, max);
        float decay = newMax > max ? (float) Math.exp(LN_2 * rate * (max - newMax)) : 1;
        max = newMax;
        totalWeight = totalWeight * decay + scores.exp2(from, length, max, rate, gain);
        return decay;
    }
}
