package dev.kneecap.analysis.point;

/** How a point starts and ends. The ramp-up is measured unless the warm-up covers it. */
public record Timing(double rampUpSeconds, Phase warmUp, Phase coolDown) {
    public static final Timing NONE = new Timing(0, Phase.NONE, Phase.NONE);
}
