package dev.kneecap.analysis.point;

/** A target threw a point away, and can be asked for it again. What the point used still counts toward a run's limits. */
public final class PointDroppedException extends RuntimeException {
    private final double seconds;
    private final long tokens;

    public PointDroppedException(Measurement dropped) {
        seconds = dropped.seconds();
        tokens = dropped.metrics().usage().tokens();
    }

    public double seconds() {
        return seconds;
    }

    public long tokens() {
        return tokens;
    }
}
