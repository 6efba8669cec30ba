package dev.kneecap.analysis.point;

/** Anything that can be measured at a load: a closed form, the simulator or a live server. */
@FunctionalInterface
public interface Target {
    /**
     * Measures one point.
     *
     * @throws TargetFailedException if the target cannot be measured at all
     * @throws PointDroppedException if this attempt was spoilt and another will not be
     */
    Measurement measure(PointPlan plan);
}
