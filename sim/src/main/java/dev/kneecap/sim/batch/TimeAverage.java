package dev.kneecap.sim.batch;

import dev.kneecap.analysis.point.ServerStats;

/** The mean over time, and the peak, of a level such as a queue's length. */
final class TimeAverage {
    private double area;
    private double seconds;
    private double max;

    /** The level stood at this value for this long. */
    void add(double level, double heldSeconds) {
        area += level * heldSeconds;
        seconds += heldSeconds;
        if (heldSeconds > 0) {
            reached(level);
        }
    }

    void reached(double level) {
        if (level > max) {
            max = level;
        }
    }

    ServerStats.Gauge gauge(double scale) {
        return new ServerStats.Gauge(seconds > 0 ? scale * area / seconds : 0, scale * max);
    }
}
