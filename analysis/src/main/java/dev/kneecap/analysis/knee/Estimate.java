package dev.kneecap.analysis.knee;

import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * A load that lies between measured ones.
 *
 * @param interval null for a method that gives none
 */
public record Estimate(double load, @Nullable Interval interval) {
    private static final int DRAWS = 400;

    /** The median and the middle 90% of an answer that is worked out again and again, each time with other noise. */
    static Estimate resample(ToDoubleFunction<RandomGenerator> answer) {
        // A fixed seed, so that the same data always gives the same interval.
        var random = new SplittableRandom(0);
        double[] answers = DoubleStream.generate(() -> answer.applyAsDouble(random))
                .limit(DRAWS)
                .sorted()
                .toArray();
        return new Estimate(
                answers[DRAWS / 2],
                new Interval(answers[(int) (Interval.LOW * DRAWS)], answers[(int) (Interval.HIGH * DRAWS) - 1]));
    }
}
