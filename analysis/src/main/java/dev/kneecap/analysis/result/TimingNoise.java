package dev.kneecap.analysis.result;

import dev.kneecap.analysis.kernel.Ceilings;
import org.jspecify.annotations.Nullable;

/**
 * How well the kernel timings behind a simulation are known. Their error is the same in every point and every repeat.
 *
 * @param fingerprint the same for the same timings, whatever their file is called
 * @param error the standard error of a step's time, as a share of it; infinite if the timings do not show it
 * @param ceilings the machine's own speed when they were taken, if that was measured
 * @param partner null unless they took turns with another build's
 */
public record TimingNoise(
        String fingerprint,
        double error,
        @Nullable Ceilings ceilings,
        @Nullable Partner partner) {
    /** The timings with this fingerprint, and this side's part of the error of the ratio to them. */
    public record Partner(String fingerprint, double error) {}

    /** Stands for the timings of a report that names them, but was saved without their noise. */
    private static final TimingNoise UNKNOWN = new TimingNoise("", Double.POSITIVE_INFINITY, null, null);

    /** Standard errors to either side of a 99% interval for the difference of two like figures. */
    private static final double ERRORS_IN_A_MARGIN = 2.576 * Math.sqrt(2);

    /** Whether timings shift one sweep against the other. The same timings shift both alike. */
    public static boolean differ(Setup one, Setup other) {
        TimingNoise first = of(one);
        TimingNoise second = of(other);
        if (first == null || second == null) {
            return first != null || second != null;
        }
        return first.equals(UNKNOWN) || !first.fingerprint.equals(second.fingerprint);
    }

    /**
     * The error of one sweep's step times beside another's. A change in the machine's ceilings widens it as much as it
     * widens a comparison of the kernels themselves.
     */
    public static double errorBeside(Setup own, Setup other) {
        TimingNoise noise = of(own);
        if (noise == null || !differ(own, other)) {
            return 0;
        }
        TimingNoise theirs = other.timings();
        if (noise.partner != null && theirs != null && noise.partner.fingerprint.equals(theirs.fingerprint)) {
            return noise.partner.error;
        }
        Ceilings others = theirs == null ? null : theirs.ceilings;
        double drift = noise.ceilings == null || others == null ? 0 : noise.ceilings.driftFrom(others);
        return noise.error + drift / ERRORS_IN_A_MARGIN;
    }

    private static @Nullable TimingNoise of(Setup setup) {
        return setup.timings() == null && setup.server().containsKey("kernels") ? UNKNOWN : setup.timings();
    }
}
