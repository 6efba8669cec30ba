package dev.kneecap.analysis.search.knee;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.stop.OverSaturationDetector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Between which two concurrencies the over-saturation detector changed its verdict. */
public record SaturationBoundary(
        Outcome status,
        List<Verdict> points,
        @Nullable Integer lastSafe,
        @Nullable Integer firstSaturated) {
    public enum Outcome implements Keyed {
        DETECTED("the detector found over-saturation"),
        NOT_DETECTED("the detector found no over-saturation"),
        UNAVAILABLE("the over_saturation constraint was not set"),
        INCONSISTENT("the detector passed a concurrency above one that it found over-saturated");

        private final String reason;

        Outcome(String reason) {
            this.reason = reason;
        }

        public String reason() {
            return reason;
        }
    }

    public record Verdict(int concurrency, OverSaturationDetector.State state) {}

    /** Takes the verdicts in order of concurrency. */
    static SaturationBoundary of(List<Verdict> points) {
        Integer lastSafe = null;
        Integer firstSaturated = null;
        boolean inconsistent = false;
        for (Verdict point : points) {
            if (point.state().isOverSaturated()) {
                firstSaturated = firstSaturated == null ? Integer.valueOf(point.concurrency()) : firstSaturated;
            } else if (firstSaturated == null) {
                lastSafe = point.concurrency();
            } else {
                inconsistent = true;
            }
        }
        Outcome status;
        if (firstSaturated == null) {
            status = points.isEmpty() ? Outcome.UNAVAILABLE : Outcome.NOT_DETECTED;
        } else {
            status = inconsistent ? Outcome.INCONSISTENT : Outcome.DETECTED;
        }
        return new SaturationBoundary(status, List.copyOf(points), lastSafe, firstSaturated);
    }
}
