package dev.kneecap.analysis.point;

/** Anything that can be measured at a load: a closed form, the simulator or a live server. */
@FunctionalInterface
public interface Target {
    /** Throws {@link TargetFailedException} if the target cannot be measured at all. */
    Measurement measure(PointPlan plan);
}
