package dev.kneecap.analysis.search.ramp;

import dev.kneecap.analysis.search.Conclusion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a ramp found, and why it stopped.
 *
 * @param answer the highest sustained load that kept the SLOs, or without SLOs the point of peak throughput
 * @param rungs the points in the order measured, without the probe
 * @param pointsMeasured those, and a last one that a budget cut short
 * @param lastPass with {@code firstFail}, the loads between which the SLOs break
 * @param saturatedAtLowerBound whether the server had no more to give even at the first load
 * @param probe what the saturation probe found, if it ran
 */
public record RampResult(
        AutoTune settings,
        Reason bracketReason,
        Reason stopReason,
        @Nullable Rung answer,
        List<Rung> rungs,
        int pointsMeasured,
        @Nullable Double lastPass,
        @Nullable Double firstFail,
        boolean saturatedAtLowerBound,
        @Nullable Probe probe,
        double elapsedSeconds,
        double maxSeconds)
        implements Conclusion {

    /**
     * The saturation probe's soft cap.
     *
     * @param ceiling the requests a second that the probe was served
     * @param bound the cap at the end of the ramp
     * @param relaxed how often the cap was doubled
     */
    public record Probe(double ceiling, double bound, int relaxed) {}
}
