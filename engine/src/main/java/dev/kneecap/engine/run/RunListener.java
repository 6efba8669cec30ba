package dev.kneecap.engine.run;

import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;

/** Follows a run, and may stop it. Its methods are called from the run's threads, and must return quickly. */
public interface RunListener {
    RunListener NONE = new RunListener() {};

    default void pointStarted(PointPlan plan) {}

    default void pointEnded(Measurement point) {}

    /** How much of the run is done, from 0 to 1. It never falls, and jumps when a search needs fewer points than it might. */
    default void progress(double fraction) {}

    default void warning(String message) {}

    default boolean isInterrupted() {
        return false;
    }
}
