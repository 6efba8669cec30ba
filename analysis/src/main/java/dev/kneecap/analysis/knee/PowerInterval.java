package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.stats.Scatter;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleBiFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Where the highest power may really lie, given the noise in the points and the gaps between them. */
final class PowerInterval {
    /** Where power falls by this much of its logarithm to a neighbour, the top is too sharp for a parabola to place. */
    private static final double SHARP_FALL = 0.6;

    /** Standard errors by which the top must clear both ends. It is high because the best of many points is lucky. */
    private static final double SURE = 3;
    /** Standard errors by which the top's better neighbour must clear them too. */
    private static final double BORNE_OUT = 1;

    private PowerInterval() {}

    /** Takes positions, and the rising loads that they stand at. Empty if the top is within noise of an end of the sweep. */
    static Optional<Interval> of(List<Position> positions, double[] loads, Latency latency, boolean exact) {
        double[] powers = positions.stream().mapToDouble(Position::power).toArray();
        double scatter = exact
                ? 0
                : Scatter.of(positions.stream().mapToDouble(Position::load).toArray(), powers);
        double[] noises = positions.stream()
                .map(Position::point)
                .mapToDouble(point -> point.relativeError(latency).isPresent()
                        ? Math.hypot(
                                point.relativeError(latency).getAsDouble(),
                                point.relativeThroughputError().orElse(0))
                        : scatter)
                .toArray();
        int best = IntStream.range(0, powers.length)
                .boxed()
                .max(Comparator.comparingDouble(i -> powers[i]))
                .orElseThrow();

        boolean standsOut = IntStream.of(0, powers.length - 1).allMatch(end -> clears(best, end, powers, noises));
        return standsOut
                ? Optional.ofNullable(Estimate.resample(random -> draw(loads, powers, noises, random))
                        .interval())
                : Optional.empty();
    }

    /** One bad point can make a top, or a fall at the last load. Unless the fall is sharp, a second must bear it out. */
    private static boolean clears(int best, int end, double[] powers, double[] noises) {
        ToDoubleBiFunction<Integer, Integer> errorsAbove =
                (high, low) -> Math.log(powers[high] / powers[low]) / Math.hypot(noises[high], noises[low]);
        if (!(errorsAbove.applyAsDouble(best, end) > SURE)) {
            return false;
        }
        if (Math.log(powers[best] / powers[end]) > SHARP_FALL) {
            return true;
        }

        int runnerUp = powers[best - 1] > powers[best + 1] ? best - 1 : best + 1;
        return end != best + 1 && errorsAbove.applyAsDouble(runnerUp, end) > BORNE_OUT;
    }

    private static double draw(double[] loads, double[] measured, double[] noises, RandomGenerator random) {
        double[] powers = new double[loads.length];
        int best = 0;
        for (int i = 0; i < loads.length; i++) {
            powers[i] = measured[i] * Math.exp(noises[i] * random.nextGaussian());
            best = powers[i] > powers[best] ? i : best;
        }
        if (best == 0 || best == loads.length - 1) {
            return loads[best];
        }
        double vertex = vertex(loads, powers, best);
        double doubt = Math.min(1, Math.log(powers[best] / Math.min(powers[best - 1], powers[best + 1])) / SHARP_FALL);
        double anywhere =
                loads[best] + random.nextDouble() * (loads[random.nextBoolean() ? best - 1 : best + 1] - loads[best]);
        return vertex + doubt * (anywhere - vertex);
    }

    /** The top of the parabola through a point and its neighbours. Its slope equals each chord's at that chord's middle. */
    static double vertex(double[] loads, double[] powers, int best) {
        double rise = (powers[best] - powers[best - 1]) / (loads[best] - loads[best - 1]);
        double fall = (powers[best] - powers[best + 1]) / (loads[best + 1] - loads[best]);
        return rise + fall <= 0
                ? loads[best]
                : (loads[best - 1] + loads[best]) / 2 + (loads[best + 1] - loads[best - 1]) / 2 * rise / (rise + fall);
    }
}
