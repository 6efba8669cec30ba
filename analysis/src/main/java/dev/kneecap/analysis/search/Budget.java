package dev.kneecap.analysis.search;

/** The most that a whole run may use. On a simulated target the time is simulated. */
public record Budget(double seconds, long tokens) {
    public static final Budget UNLIMITED = new Budget(Double.POSITIVE_INFINITY, Long.MAX_VALUE);
}
