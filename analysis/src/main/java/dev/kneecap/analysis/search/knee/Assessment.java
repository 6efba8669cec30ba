package dev.kneecap.analysis.search.knee;

import dev.kneecap.analysis.Keyed;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** How the throughput knee and the detector's boundary fit together, and the range that is worth a closer look. */
public record Assessment(
        Outcome status,
        @Nullable Double knee,
        @Nullable Integer lower,
        @Nullable Integer upper) {
    public enum Outcome implements Keyed {
        DISAGREEMENT("the detector contradicts itself, or finds over-saturation below the throughput knee"),
        THROUGHPUT_ONLY("throughput has a knee, and the detector gave no boundary"),
        CORROBORATED("the throughput knee lies inside the detector's boundary"),
        COMPATIBLE("the throughput knee lies below the detector's boundary"),
        OVERSATURATION_BOUNDARY("throughput has no knee, but the detector found a boundary"),
        NO_SATURATION("neither throughput nor the detector shows saturation");

        private final String reason;

        Outcome(String reason) {
            this.reason = reason;
        }

        public String reason() {
            return reason;
        }
    }

    static Assessment of(@Nullable Double knee, SaturationBoundary boundary) {
        Integer safe = boundary.lastSafe();
        Integer saturated = boundary.firstSaturated();
        if (boundary.status() == SaturationBoundary.Outcome.INCONSISTENT
                || (knee != null && saturated != null && saturated < knee)) {
            return new Assessment(Outcome.DISAGREEMENT, null, null, null);
        }
        if (saturated == null) {
            return new Assessment(knee == null ? Outcome.NO_SATURATION : Outcome.THROUGHPUT_ONLY, knee, null, null);
        }
        if (knee == null) {
            return new Assessment(Outcome.OVERSATURATION_BOUNDARY, null, safe, saturated);
        }
        return safe != null && safe <= knee
                ? new Assessment(Outcome.CORROBORATED, knee, safe, saturated)
                : new Assessment(Outcome.COMPATIBLE, knee, null, saturated);
    }

    /** The knee, or without one the middle of the boundary. */
    OptionalDouble centre() {
        if (knee != null) {
            return OptionalDouble.of(knee);
        }
        return upper == null
                ? OptionalDouble.empty()
                : OptionalDouble.of(lower == null ? upper : (lower + upper) / 2.0);
    }
}
