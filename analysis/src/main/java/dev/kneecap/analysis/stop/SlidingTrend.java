package dev.kneecap.analysis.stop;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.jspecify.annotations.Nullable;

/** A least-squares line through the newest points of a series. */
final class SlidingTrend {
    private static final double TINY = 1e-12;

    private record Point(double seconds, double value) {}

    private final Deque<Point> points = new ArrayDeque<>();
    private final SimpleRegression line = new SimpleRegression();
    private final double threshold;
    private long everAdded;
    private int overThreshold;
    private @Nullable Double slope;
    private @Nullable Double marginOfError;

    /** @param threshold values above it are counted */
    SlidingTrend(double threshold) {
        this.threshold = threshold;
    }

    void add(double seconds, double value) {
        points.add(new Point(seconds, value));
        line.addData(seconds, value);
        everAdded++;
        overThreshold += value > threshold ? 1 : 0;
    }

    void trim(double keptShare, double oldestSeconds) {
        while (!points.isEmpty()
                && (points.size() > (long) (keptShare * (double) everAdded)
                        || points.getFirst().seconds() < oldestSeconds)) {
            Point point = points.removeFirst();
            overThreshold -= point.value() > threshold ? 1 : 0;
            if (points.isEmpty()) {
                line.clear();
            } else {
                line.removeData(point.seconds(), point.value());
            }
        }
    }

    /** @param effectiveSize how many independent points the series is taken to hold */
    boolean isRising(double effectiveSize, double confidence, double maxRelativeMargin) {
        if (effectiveSize < 3) {
            return false;
        }
        double fitted = line.getSlope();
        double rise = Double.isNaN(fitted) ? 0 : fitted;
        double residual = Double.isNaN(fitted) ? line.getTotalSumSquares() : line.getSumSquaredErrors();
        double freedom = effectiveSize - 2;
        double error = Math.sqrt(Math.max(0, residual) / freedom / Math.max(line.getXSumSquares(), TINY));
        double margin = studentQuantile(1 - (1 - confidence) / 2, freedom) * error / Math.max(rise, TINY);
        slope = rise;
        marginOfError = margin;
        return rise > 0 && margin < maxRelativeMargin;
    }

    /** GuideLLM's own series, kept in place of a library's so that the two tools give the same verdicts. */
    private static double studentQuantile(double p, double freedom) {
        double u = Math.sqrt(-2 * Math.log(1 - p));
        double z =
                u - (2.515517 + u * (0.802853 + u * 0.010328)) / (1 + u * (1.432788 + u * (0.189269 + u * 0.001308)));
        return z + z * (z * z + 1) / (4 * freedom) + z * z * (3 + z * (16 + 5 * z)) / (96 * freedom * freedom);
    }

    int size() {
        return points.size();
    }

    int overThreshold() {
        return overThreshold;
    }

    @Nullable
    Double slope() {
        return slope;
    }

    @Nullable
    Double marginOfError() {
        return marginOfError;
    }
}
