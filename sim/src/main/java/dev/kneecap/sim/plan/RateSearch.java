package dev.kneecap.sim.plan;

import java.util.function.DoublePredicate;

/** Finds the highest rate that holds, where a higher one never does better. */
final class RateSearch {
    /** No rate is tried that is further than this factor from the guess. */
    private static final double REACH = 1000;

    private RateSearch() {}

    /**
     * Strides away from the guess, faster and faster, and then bisects.
     *
     * @param precision the answer holds, and a rate this share above it does not
     * @return 0 if none holds
     */
    static double highest(DoublePredicate holds, double guess, double precision) {
        double held = 0;
        double missed = Double.POSITIVE_INFINITY;
        double stride = 1 + 4 * precision;
        double rate = guess;
        while (missed > (1 + precision) * held && rate > guess / REACH && rate < guess * REACH) {
            if (holds.test(rate)) {
                held = rate;
            } else {
                missed = rate;
            }
            rate = held == 0 ? missed / stride : Double.isInfinite(missed) ? held * stride : Math.sqrt(held * missed);
            stride = Math.min(2, stride * stride);
        }
        return held;
    }
}
