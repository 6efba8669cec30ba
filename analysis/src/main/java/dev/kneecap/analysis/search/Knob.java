package dev.kneecap.analysis.search;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import org.jspecify.annotations.Nullable;

/**
 * The load that a search turns: a rate in an open loop, or whole streams in a closed one.
 *
 * @param arrivals null for a closed loop
 */
public record Knob(@Nullable Arrivals arrivals, int maxConcurrency) {
    public static final Knob STREAMS = new Knob(null, Load.NO_CAP);

    public boolean isRate() {
        return arrivals != null;
    }

    public Axis axis() {
        return isRate() ? Axis.RATE : Axis.CONCURRENCY;
    }

    /** The nearest value that it can take. */
    public double nearest(double value) {
        return isRate() ? value : Math.max(1, Math.rint(value));
    }

    public Load at(double value) {
        return arrivals != null ? new Load.Rate(value, arrivals, maxConcurrency) : new Load.Concurrent((int) value);
    }
}
