package dev.kneecap.analysis.stats;

import java.util.Arrays;

/**
 * Latencies in which failed and unfinished requests still count. A failure misses every limit. A request that was cut
 * off misses every limit below the age it had reached, and says nothing about higher ones.
 */
public final class CensoredSample {
    private final Sample observed;
    private final int failures;
    private final double[] ages;

    public CensoredSample(Sample observed, int failures, double[] agesWhenCutOff) {
        this.observed = observed;
        this.failures = failures;
        ages = agesWhenCutOff.clone();
        Arrays.sort(ages);
    }

    /** With nothing observed there is no figure, only a bound. */
    public boolean isEmpty() {
        return observed.observations() == 0;
    }

    public int observations() {
        return observed.observations() + failures;
    }

    /** The lowest limit that this share of the requests is known to have met; infinite if too many failed. */
    public double quantile(double share) {
        // Counting one more of the oldest as a miss raises the observed quantile and lowers the age that the limit
        // must clear, so the lowest limit is where the two cross.
        int low = 0;
        int high = ages.length;
        while (low < high) {
            int misses = (low + high) >>> 1;
            if (observedQuantile(share, misses) >= nextOldest(misses)) {
                high = misses;
            } else {
                low = misses + 1;
            }
        }
        return low == 0 ? observedQuantile(share, 0) : Math.min(observedQuantile(share, low), nextOldest(low - 1));
    }

    /** The mean, in which a request that was cut off above it counts at its age. Failures have no latency to add. */
    public double mean() {
        double count = observed.observations();
        double mean = observed.mean();
        for (int misses = 0; nextOldest(misses) > mean; misses++) {
            mean += (nextOldest(misses) - mean) / ++count;
        }
        return mean;
    }

    private double observedQuantile(double share, int misses) {
        double weightOfARequest = observed.weight() / observed.observations();
        return observed.valueAtWeight(share * (observations() + misses) * weightOfARequest);
    }

    private double nextOldest(int misses) {
        return misses < ages.length ? ages[ages.length - 1 - misses] : 0;
    }
}
