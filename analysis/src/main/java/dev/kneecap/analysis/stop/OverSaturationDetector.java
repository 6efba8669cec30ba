package dev.kneecap.analysis.stop;

import org.jspecify.annotations.Nullable;

/** GuideLLM's test for overload: the requests in flight and the TTFT are both rising, and most TTFTs are long. */
public final class OverSaturationDetector {
    /** The verdict at one moment. A slope is null until there has been enough data to fit it. */
    public record State(
            boolean isOverSaturated,
            @Nullable Double concurrentSlope,
            @Nullable Double concurrentSlopeMoe,
            int concurrentN,
            @Nullable Double ttftSlope,
            @Nullable Double ttftSlopeMoe,
            int ttftN,
            int ttftViolations) {}

    private final Rule.OverSaturation settings;
    private final SlidingTrend inFlight = new SlidingTrend(Double.POSITIVE_INFINITY);
    private final SlidingTrend ttft;
    private boolean overSaturated;

    OverSaturationDetector(Rule.OverSaturation settings) {
        this.settings = settings;
        ttft = new SlidingTrend(settings.minimumTtftSeconds());
    }

    void requestStarted(double now, int requestsInFlight) {
        inFlight.add(now, requestsInFlight);
        update(now);
    }

    void firstToken(double now, double ttftSeconds) {
        ttft.add(now, ttftSeconds);
        update(now);
    }

    void update(double now) {
        inFlight.trim(settings.maximumWindowRatio(), now - settings.maxWindowSeconds());
        ttft.trim(settings.maximumWindowRatio(), now - settings.maxWindowSeconds());
        // Points less than a second apart are not counted as independent.
        double inFlightSize = Math.min(now, inFlight.size());
        double ttftSize = Math.min(now, ttft.size());
        if (now < settings.minSeconds()
                || now < settings.minimumTtftSeconds()
                || ttft.size() > 2 * ttft.overThreshold()
                || inFlightSize < settings.minimumWindowSize()) {
            overSaturated = false;
            return;
        }
        boolean inFlightRising = inFlight.isRising(inFlightSize, settings.confidence(), settings.moeThreshold());
        boolean ttftRising = ttft.isRising(ttftSize, settings.confidence(), settings.moeThreshold());
        overSaturated = inFlightRising && (ttftRising || ttftSize < settings.minimumWindowSize());
    }

    boolean demandsStop() {
        return overSaturated && settings.mode() == Rule.OverSaturation.Mode.ENFORCE;
    }

    State state() {
        return new State(
                overSaturated,
                inFlight.slope(),
                inFlight.marginOfError(),
                inFlight.size(),
                ttft.slope(),
                ttft.marginOfError(),
                ttft.size(),
                ttft.overThreshold());
    }
}
