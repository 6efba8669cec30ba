package dev.kneecap.analysis.knee;

/** A range of loads that holds an answer nine times in ten. */
public record Interval(double low, double high) {
    /** How many standard errors it reaches either side, where the noise is normal. */
    public static final double STANDARD_ERRORS = 1.645;

    static final double LOW = 0.05;
    static final double HIGH = 0.95;

    public boolean holds(double load) {
        return low <= load && load <= high;
    }

    /** How far either end is from their geometric middle, as a share of it. */
    public double relativeHalfWidth() {
        return Math.sqrt(high / low) - 1;
    }
}
