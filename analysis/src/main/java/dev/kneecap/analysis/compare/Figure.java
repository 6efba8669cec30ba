package dev.kneecap.analysis.compare;

import dev.kneecap.analysis.compare.Retiming.Shift;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.knee.Interval;
import java.util.OptionalDouble;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * One side of a change.
 *
 * @param error the standard error, as a share of the value; null where run-to-run noise is unknown
 * @param repeats the runs whose spread gave the error; 0 if it came from within a simulated run
 * @param atLeast whether the truth may be any amount higher
 * @param timing what kernel timings add to the error, however many the repeats
 */
record Figure(double value, @Nullable Double error, int repeats, boolean atLeast, Shift timing) {
    /** A few runs can agree by luck, so each is taken to vary by this much at least. */
    private static final double LEAST_NOISE = 0.01;

    Figure(double value, @Nullable Double error, int repeats) {
        this(value, error, repeats, false, Shift.NONE);
    }

    /**
     * The mean of some runs. A live run's own error leaves out all that changes from run to run, so only repeats show
     * its noise. A simulation has no such changes.
     *
     * @param ownError of a single run, as a share
     */
    static Figure of(double[] runs, Origin origin, OptionalDouble ownError) {
        double mean = StatUtils.sum(runs) / runs.length;
        if (origin == Origin.EXACT) {
            return new Figure(mean, 0.0, 0);
        }

        if (runs.length > 1 && mean > 0 && Double.isFinite(mean)) {
            return new Figure(
                    mean,
                    Math.max(Math.sqrt(StatUtils.variance(runs)) / mean, LEAST_NOISE) / Math.sqrt(runs.length),
                    runs.length);
        }
        return new Figure(
                mean,
                origin == Origin.SIMULATED && ownError.isPresent()
                        ? Math.max(LEAST_NOISE, ownError.getAsDouble())
                        : null,
                0);
    }

    static OptionalDouble errorOf(@Nullable Interval interval) {
        return interval == null || interval.low() <= 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(Math.log1p(interval.relativeHalfWidth()) / Interval.STANDARD_ERRORS);
    }

    Figure asLowerBound(boolean isBound) {
        return new Figure(value, error, repeats, isBound, timing);
    }

    Figure with(Shift shift) {
        return new Figure(value, error, repeats, atLeast, shift);
    }

    Figure withErrorOfAtLeast(OptionalDouble least) {
        return error == null || least.isEmpty()
                ? this
                : new Figure(value, Math.max(error, least.getAsDouble()), repeats, atLeast, timing);
    }
}
