package dev.kneecap.analysis.compare;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.knee.KneeStatus;
import org.jspecify.annotations.Nullable;

/**
 * One figure in two results.
 *
 * @param latency which one, for a latency or the power knee
 * @param load where it was measured; null for a figure of the whole sweep
 * @param before null where the result does not give it
 * @param bounds which of the two values are only bounds
 * @param gated whether a gate looks at it
 */
public record Change(
        Kind kind,
        @Nullable Latency latency,
        @Nullable Double load,
        @Nullable Double before,
        @Nullable Double after,
        Bounds bounds,
        Difference difference,
        boolean gated) {

    private static final double OUTSIDE_THE_INTERVAL = 0.1;

    /** A sweep that ends too soon, or starts too late, only bounds a figure. */
    public record Bounds(KneeStatus before, KneeStatus after) {
        public static final Bounds NONE = new Bounds(KneeStatus.OK, KneeStatus.OK);
    }

    public enum Kind implements Keyed {
        CAPACITY(1),
        /** For a server setting, whose own value says nothing of what the server delivered. */
        CAPACITY_THROUGHPUT(1),
        PEAK(1),
        /** A knee is neither: a faster server may saturate with fewer streams. */
        SATURATION_KNEE(0),
        POWER_KNEE(0),
        THROUGHPUT(1),
        LATENCY(-1),
        FAILURES(-1);

        /** 1 if more is better, and -1 if less is. */
        private final int sense;

        Kind(int sense) {
            this.sense = sense;
        }
    }

    public enum Verdict implements Keyed {
        BETTER,
        WORSE,
        HIGHER,
        LOWER,
        SAME,
        WITHIN_NOISE,
        NOISE_UNKNOWN,
        /** One of the results lacks the figure. */
        MISSING,
        /** Both have the figure only as a bound, or one has a knee only so. */
        ONLY_BOUNDED
    }

    public enum Gate implements Keyed {
        HELD,
        UNDECIDED,
        BROKEN
    }

    /** A difference is put down to noise unless its chance is below {@code falseAlarm}. */
    public Verdict verdict(double falseAlarm) {
        if (Double.isNaN(difference.change())) {
            return before == null || after == null ? Verdict.MISSING : Verdict.ONLY_BOUNDED;
        }
        if (bounds.before() != KneeStatus.OK
                && bounds.after() != KneeStatus.OK
                && !difference.equals(Difference.NONE)) {
            return Verdict.ONLY_BOUNDED;
        }
        if (!difference.hasInterval()) {
            return Verdict.NOISE_UNKNOWN;
        }
        if (difference.chance() >= falseAlarm) {
            return difference.equals(Difference.NONE) ? Verdict.SAME : Verdict.WITHIN_NOISE;
        }
        if (kind.sense == 0) {
            return difference.change() > 0 ? Verdict.HIGHER : Verdict.LOWER;
        }
        return difference.change() * kind.sense > 0 ? Verdict.BETTER : Verdict.WORSE;
    }

    /** Where its own interval points, though among many figures some do so by chance. */
    public Verdict leaning() {
        return verdict(OUTSIDE_THE_INTERVAL);
    }

    /** It holds only if the whole interval is within the limit, which is a share. */
    public Gate gate(double limit, double falseAlarm) {
        if (!gated) {
            return Gate.HELD;
        }
        double worst = kind.sense > 0 ? -difference.low() : difference.high();
        double best = kind.sense > 0 ? -difference.high() : difference.low();
        if (kind == Kind.FAILURES && before != null && after != null) {
            // From no failures to 4% is not a change of 4%.
            if (after <= before * (1 + limit)) {
                return Gate.HELD;
            }
            if (verdict(falseAlarm) == Verdict.WORSE) {
                return Gate.BROKEN;
            }
        }
        return worst <= limit ? Gate.HELD : best > limit ? Gate.BROKEN : Gate.UNDECIDED;
    }
}
