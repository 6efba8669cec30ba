package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.Keyed;

/** What is being scored. */
public enum Experiment implements Keyed {
    KNEE_SEARCH("Searches for the knee, at 3% noise on formulas", 0.1),
    CAPACITY_SEARCH("Searches for the capacity under an SLO", 0.05),
    HURRIED_SEARCH("Searches for the capacity, given three minutes of the server's time", 0.1),
    FINDER("Finders on fixed sweeps, with noise of 1% to 6% and some outliers", 0.1),
    /** Finders define the knee differently, so each is allowed one ratio to the saturation point, for all servers. */
    SAME_TARGET("All held to the true saturation point instead, once each one's bias is taken out", 0.1),
    LONGER_SWEEP("How far the answer moves when a sweep goes four times as far along its plateau", 0.05);

    private final String title;
    private final double tolerance;

    Experiment(String title, double tolerance) {
        this.title = title;
        this.tolerance = tolerance;
    }

    boolean isForCapacity() {
        return this == CAPACITY_SEARCH || this == HURRIED_SEARCH;
    }

    public String title() {
        return title;
    }

    /** The relative error within which an answer counts as right. */
    public double tolerance() {
        return tolerance;
    }
}
