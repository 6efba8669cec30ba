package dev.kneecap.analysis.kernel;

import dev.kneecap.analysis.Keyed;

/**
 * How one kernel's time changed. Changes are shares of the earlier time, so 0.05 is 5% slower.
 *
 * @param least the low end of a 99% interval on the logarithms of the times: Welch's, or the paired one for builds
 *     that took turns
 */
public record KernelChange(KernelTiming before, KernelTiming after, double change, double least, double most) {
    public enum Verdict implements Keyed {
        FASTER,
        SLOWER,
        WITHIN_NOISE
    }

    /** {@code drift} widens the interval: the log of the factor by which the machine itself changed. */
    static KernelChange of(KernelTiming before, KernelTiming after, double drift) {
        double log = Math.log(after.timeMs() / before.timeMs());
        double margin = before.tookTurnsWith(after)
                ? margin(before.noiseBesidePartner())
                : margin(before.noise(), after.noise()) + drift;
        return new KernelChange(before, after, Math.expm1(log), Math.expm1(log - margin), Math.expm1(log + margin));
    }

    private static double margin(KernelTiming.Noise paired) {
        return paired.degrees() == 0
                ? Double.POSITIVE_INFINITY
                : KernelTiming.Noise.margin(paired.variance(), (double) paired.degrees());
    }

    private static double margin(KernelTiming.Noise a, KernelTiming.Noise b) {
        double variance = a.variance() + b.variance();
        if (a.degrees() == 0 || b.degrees() == 0) {
            return Double.POSITIVE_INFINITY;
        }
        if (variance == 0) {
            return 0;
        }
        double degrees = variance
                * variance
                / (a.variance() * a.variance() / a.degrees() + b.variance() * b.variance() / b.degrees());
        return KernelTiming.Noise.margin(variance, degrees);
    }

    public Verdict verdict() {
        return least > 0 ? Verdict.SLOWER : most < 0 ? Verdict.FASTER : Verdict.WITHIN_NOISE;
    }
}
