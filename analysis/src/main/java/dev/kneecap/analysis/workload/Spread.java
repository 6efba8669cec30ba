package dev.kneecap.analysis.workload;

import dev.kneecap.analysis.BadInputException;
import org.jspecify.annotations.Nullable;
import umontreal.ssj.probdist.NormalDist;
import umontreal.ssj.rng.RandomStream;

/** A length or a pause: normal and clamped if it has a deviation, else uniform between its bounds. */
public record Spread(double mean, double stdev, double min, double max) {
    private static final double DEFAULT_BOUND_STDEVS = 5;

    public Spread {
        BadInputException.require(min <= max, "the minimum is above the maximum");
    }

    public static Spread fixed(double value) {
        return new Spread(value, 0, value, value);
    }

    /** A spread whose missing bounds are five deviations from the mean, and never below {@code floor}. */
    public static Spread of(double mean, double stdev, @Nullable Double min, @Nullable Double max, double floor) {
        double reach = DEFAULT_BOUND_STDEVS * stdev;
        return new Spread(
                mean, stdev, min != null ? min : Math.max(floor, mean - reach), max != null ? max : mean + reach);
    }

    double sample(RandomStream random) {
        return stdev > 0
                ? Math.clamp(mean + stdev * NormalDist.inverseF01(random.nextDouble()), min, max)
                : min + (max - min) * random.nextDouble();
    }

    int sampleTokens(RandomStream random) {
        return stdev > 0 ? (int) Math.round(sample(random)) : random.nextInt((int) min, (int) max);
    }
}
