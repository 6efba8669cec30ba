package dev.kneecap.analysis.search.auto;

/**
 * A load to measure next.
 *
 * @param effort 1 for a point that bears on the answer; far less for one that only has to show which side it is on
 */
record Probe(double load, double effort) {
    static final double SCOUT_EFFORT = 0.1;
    /** How far a search steps while it has nothing to aim at. */
    static final double STRIDE = 4;

    static Probe scout(double load) {
        return new Probe(load, SCOUT_EFFORT);
    }

    boolean isScout() {
        return effort < 1;
    }

    static Probe precise(double load) {
        return new Probe(load, 1);
    }
}
