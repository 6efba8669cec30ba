package dev.kneecap.analysis.compare;

import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.RealDistribution;
import org.apache.commons.math3.distribution.TDistribution;

/**
 * How far one figure is from another.
 *
 * @param change as a share of the earlier figure; for failures, the difference of their shares
 * @param low the lower end of a 90% interval for it; NaN where the noise is unknown
 * @param chance of a difference this large from noise alone; NaN where the noise is unknown
 */
public record Difference(double change, double low, double high, double chance) {
    static final Difference NONE = new Difference(0, 0, 0, 1);

    private static final double UPPER_END = 0.95;

    static Difference certain(double change) {
        return change == 0 ? NONE : new Difference(change, change, change, 0);
    }

    static Difference withUnknownNoise(double change) {
        return new Difference(change, Double.NaN, Double.NaN, Double.NaN);
    }

    static Difference between(Figure before, Figure after) {
        double logRatio = before.value() == after.value() ? 0 : Math.log(after.value() / before.value());
        double down = Math.hypot(before.timing().up(), after.timing().down());
        double up = Math.hypot(before.timing().down(), after.timing().up());
        // What matters for a verdict is the way back to no change.
        if (!Double.isFinite(logRatio > 0 ? down : up)) {
            return withUnknownNoise(Math.expm1(logRatio));
        }
        if (!Double.isFinite(logRatio) || Double.isInfinite(before.value())) {
            return certain(Math.expm1(logRatio));
        }
        Difference near = welch(before, after, logRatio, logRatio > 0 ? down : up);
        if (!near.hasInterval()) {
            return near;
        }
        boolean explained = logRatio > 0 ? before.atLeast() : after.atLeast();
        return new Difference(
                near.change,
                before.atLeast() || !Double.isFinite(down) ? -1 : welch(before, after, logRatio, down).low,
                after.atLeast() || !Double.isFinite(up)
                        ? Double.POSITIVE_INFINITY
                        : welch(before, after, logRatio, up).high,
                explained ? 1 : near.chance);
    }

    /** Welch's test on logarithms, with a further error that is known. */
    private static Difference welch(Figure before, Figure after, double logRatio, double further) {
        Double one = before.error();
        Double other = after.error();
        if (one != null && other != null) {
            double variance = one * one + other * other + further * further;
            return of(logRatio, Math.sqrt(variance), variance * variance / (doubt(one, before) + doubt(other, after)));
        }
        // A single run is taken to be as noisy as each of the other side's repeats.
        Figure repeated = one != null ? before : after;
        return repeated.error() == null || repeated.repeats() == 0
                ? withUnknownNoise(Math.expm1(logRatio))
                : of(
                        logRatio,
                        Math.hypot(repeated.error() * Math.sqrt(1 + repeated.repeats()), further),
                        repeated.repeats() - 1);
    }

    private static double doubt(double error, Figure figure) {
        return figure.repeats() == 0 ? 0 : Math.pow(error, 4) / (figure.repeats() - 1);
    }

    private static Difference of(double logRatio, double error, double freedom) {
        if (error == 0) {
            return certain(Math.expm1(logRatio));
        }
        RealDistribution noise =
                Double.isFinite(freedom) ? new TDistribution(null, freedom) : new NormalDistribution(null, 0, 1);
        double margin = noise.inverseCumulativeProbability(UPPER_END) * error;
        return new Difference(
                Math.expm1(logRatio),
                Math.expm1(logRatio - margin),
                Math.expm1(logRatio + margin),
                2 * noise.cumulativeProbability(-Math.abs(logRatio) / error));
    }

    /** Agresti and Caffo's interval, which adds a success and a failure to each side so that zero counts work. */
    static Difference ofFailures(long failedBefore, long endedBefore, long failedAfter, long endedAfter) {
        double change = (double) failedAfter / (double) endedAfter - (double) failedBefore / (double) endedBefore;
        double one = (double) (failedBefore + 1) / (double) (endedBefore + 2);
        double other = (double) (failedAfter + 1) / (double) (endedAfter + 2);
        double error = Math.sqrt(
                one * (1 - one) / (double) (endedBefore + 2) + other * (1 - other) / (double) (endedAfter + 2));
        var noise = new NormalDistribution(null, 0, error);
        double margin = noise.inverseCumulativeProbability(UPPER_END);
        return failedBefore + failedAfter == 0
                ? NONE
                : new Difference(
                        change,
                        other - one - margin,
                        other - one + margin,
                        2 * noise.cumulativeProbability(-Math.abs(other - one)));
    }

    public boolean hasInterval() {
        return !Double.isNaN(chance);
    }
}
