package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Whether an open loop's load was sustained. A stable queue keeps coming back to its usual level, however far it
 * wanders; an overloaded one does not. So the lowest backlog in the last quarter of the arrivals is held against the
 * mean backlog in the second quarter, the first being left to fill the server.
 */
public final class Stability {
    private static final int SAMPLES_PER_QUARTER = 64;
    private static final int MIN_ARRIVALS = 10;
    private static final double MIN_SERVED_SHARE = 0.95;

    private final RequestLog log;
    private final double fromSeconds;
    private final double spanSeconds;

    private Stability(RequestLog log, double fromSeconds) {
        this.log = log;
        this.fromSeconds = fromSeconds;
        spanSeconds = log.get(Field.DUE_SECONDS, log.size() - 1) - fromSeconds;
    }

    /** Why the load cannot be called sustained, if it cannot. */
    public static Optional<Caveat> judge(RequestLog log, double rampUpSeconds) {
        return log.size() < MIN_ARRIVALS ? Optional.of(Caveat.TOO_SHORT) : new Stability(log, rampUpSeconds).judge();
    }

    private Optional<Caveat> judge() {
        double arrivalsPerQuarter = (log.size() - arrivedBy(fromSeconds)) / 4.0;
        // Even the first requests, which met an empty server, would then still be filling it in the second quarter.
        boolean longRequests = IntStream.range(0, MIN_ARRIVALS)
                                .mapToDouble(id -> log.get(Field.END_SECONDS, id) - log.get(Field.DUE_SECONDS, id))
                                .sum()
                        / MIN_ARRIVALS
                > spanSeconds / 4;
        if (longRequests || spanSeconds <= 0 || 4 * arrivalsPerQuarter < MIN_ARRIVALS - 1) {
            return Optional.of(Caveat.TOO_SHORT);
        }
        double earlier = StatUtils.mean(backlogs(1));
        double[] last = backlogs(3);
        double later = StatUtils.mean(last);
        if (StatUtils.min(last) > earlier + Math.max(1, Math.sqrt(earlier) / 2)) {
            boolean behind = later - earlier > (1 - MIN_SERVED_SHARE) * 2 * arrivalsPerQuarter;
            return Optional.of(behind ? Caveat.FELL_BEHIND : Caveat.GROWING_QUEUE);
        }
        // By Little's law, a request then lasts over a quarter of the point, which had no time to fill the server.
        return later > arrivalsPerQuarter ? Optional.of(Caveat.TOO_SHORT) : Optional.empty();
    }

    private double[] backlogs(int quarter) {
        double[] backlogs = new double[SAMPLES_PER_QUARTER];
        for (int i = 0; i < backlogs.length; i++) {
            double seconds = fromSeconds + spanSeconds * (quarter + (i + 0.5) / SAMPLES_PER_QUARTER) / 4;
            backlogs[i] =
                    arrivedBy(seconds) - countUpTo(seconds, rank -> log.get(Field.END_SECONDS, log.idByEndOrder(rank)));
        }
        return backlogs;
    }

    private int arrivedBy(double seconds) {
        return countUpTo(seconds, id -> log.get(Field.DUE_SECONDS, id));
    }

    private int countUpTo(double seconds, IntToDoubleFunction ascendingTimes) {
        int low = 0;
        int high = log.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (ascendingTimes.applyAsDouble(middle) <= seconds) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
