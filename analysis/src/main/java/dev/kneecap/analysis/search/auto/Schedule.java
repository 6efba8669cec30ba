package dev.kneecap.analysis.search.auto;

/**
 * Shares out the time that a run has left. Arrivals are random, so an answer's precision grows with the time spent
 * near it, and a few long points there tell more than many short ones. The climb gets only what it must have.
 *
 * @param lifeSeconds how long a request lasts at the loads still to be measured; 0 until one has ended
 */
record Schedule(double totalSeconds, double leftSeconds, double lifeSeconds, boolean byRate) {
    /** What one step of the climb may take of the whole time. */
    private static final double SCOUT_SHARE = 0.05;
    /** Once this share of the time is gone, rough points are for the climb alone. */
    private static final double SCOUTING_SHARE = 0.25;
    /** What a precise point may take of the time left, so that the next can correct its aim. */
    private static final double PRECISE_SHARE = 0.35;

    private static final double LEAST_PRECISE_SHARE = 0.15;
    /** With fewer arrivals than this, their rate is too often far from the one asked for. */
    private static final double SUSTAINED_ARRIVALS = 30;
    /** The lives of a request that it takes to fill the server and show that a load is sustained. */
    private static final double SUSTAINED_LIVES = 6;
    /** In fewer lives than this a point shows nothing at all. */
    private static final double LEAST_LIVES = 2.5;

    boolean allowsScouting() {
        return leftSeconds >= (1 - SCOUTING_SHARE) * totalSeconds;
    }

    /** Whether this point would leave too little time for one that could be the answer. */
    boolean isLast(Probe probe) {
        return leftSeconds
                < leastPreciseSeconds(probe)
                        + (probe.isScout()
                                ? Math.max(secondsFor(probe), LEAST_LIVES * lifeSeconds)
                                : leastPreciseSeconds(probe));
    }

    /** Whether there is time for a point whose requests last this long. */
    boolean fits(double requestSeconds) {
        return leftSeconds >= LEAST_LIVES * requestSeconds;
    }

    /** How long a point may run. Infinite if the run has no limit. */
    double secondsFor(Probe probe) {
        if (probe.isScout()) {
            return SCOUT_SHARE * totalSeconds;
        }
        return isLast(probe) ? leftSeconds : Math.max(leastPreciseSeconds(probe), PRECISE_SHARE * leftSeconds);
    }

    private double leastPreciseSeconds(Probe probe) {
        double toSustain = Math.max(SUSTAINED_LIVES * lifeSeconds, byRate ? SUSTAINED_ARRIVALS / probe.load() : 0);
        return Math.max(toSustain, LEAST_PRECISE_SHARE * totalSeconds);
    }
}
