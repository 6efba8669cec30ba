package dev.kneecap.analysis.point;

/** Follows a point as it runs, and may stop it. Called from whichever thread drives the point. */
public interface Watcher {
    Watcher NONE = new Watcher() {};

    /** How much of the point is done, from 0 to 1. */
    default void progress(double fraction) {}

    default boolean isInterrupted() {
        return false;
    }
}
