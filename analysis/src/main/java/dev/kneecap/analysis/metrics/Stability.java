package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Whether an open loop's load was sustained. A stable queue keeps coming back to its usual level, however far it
 * wanders; an overloaded one does not. So the lowest backlog in the last quarter of the arrivals is held against the
 * mean backlog in the second quarter, the first being left to fill the server. A rush of arrivals raises the backlog of
 * any server, so the time that the backlog stands for must have grown as well.
 */
public final class Stability {
    private static final int SAMPLES_PER_QUARTER = 64;
    private static final int MIN_ARRIVALS = 10;
    private static final double MIN_SERVED_SHARE = 0.95;
    private static final double BEYOND_LUCK = 3;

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
        if (spanSeconds <= 0 || 4 * arrivalsPerQuarter < MIN_ARRIVALS - 1) {
            return Optional.of(Caveat.TOO_SHORT);
        }
        if (longRequests) {
            return Optional.of(beganTooFew() ? Caveat.FELL_BEHIND : Caveat.TOO_SHORT);
        }
        double earlier = StatUtils.mean(sample(1, this::backlog));
        double[] last = sample(3, this::backlog);
        double later = StatUtils.mean(last);
        double margin = Math.max(1, Math.sqrt(earlier) / 2);
        double gapSeconds = spanSeconds / 4 / arrivalsPerQuarter;
        if (StatUtils.min(last) > earlier + margin
                && StatUtils.min(sample(3, this::lagSeconds))
                        > StatUtils.mean(sample(1, this::lagSeconds)) + margin * gapSeconds) {
            boolean behind = later - earlier > (1 - MIN_SERVED_SHARE) * 2 * arrivalsPerQuarter;
            return Optional.of(behind ? Caveat.FELL_BEHIND : Caveat.GROWING_QUEUE);
        }
        // By Little's law, a request then lasts over a quarter of the point, which had no time to fill the server.
        return later > arrivalsPerQuarter ? Optional.of(Caveat.TOO_SHORT) : Optional.empty();
    }

    /** However long its replies are, a server that keeps up begins them as fast as they are asked for. */
    private boolean beganTooFew() {
        double middle = fromSeconds + spanSeconds / 2;
        int arrived = log.size() - arrivedBy(middle);
        int began = begunBy(fromSeconds + spanSeconds) - begunBy(middle);
        return begunBy(fromSeconds + spanSeconds / 4) > 0
                && 2 * began < arrived
                && arrived - began > BEYOND_LUCK * Math.sqrt(arrived);
    }

    /** A reply that came in one piece does not say when it began. */
    private int begunBy(double seconds) {
        return (int) IntStream.range(0, log.size())
                .filter(id -> log.get(Field.FIRST_TOKEN_SECONDS, id) <= seconds
                        && log.get(Field.FIRST_TOKEN_SECONDS, id) < log.get(Field.END_SECONDS, id))
                .count();
    }

    private double[] sample(int quarter, DoubleUnaryOperator figureAt) {
        return IntStream.range(0, SAMPLES_PER_QUARTER)
                .mapToDouble(i -> fromSeconds + spanSeconds * (quarter + (i + 0.5) / SAMPLES_PER_QUARTER) / 4)
                .map(figureAt)
                .toArray();
    }

    private double backlog(double seconds) {
        return arrivedBy(seconds) - endedBy(seconds);
    }

    /** How long ago as many had arrived as have now ended. A rush that the server takes in its stride leaves this alone. */
    private double lagSeconds(double seconds) {
        int ended = endedBy(seconds);
        return ended == log.size() ? 0 : Math.max(0, seconds - log.get(Field.DUE_SECONDS, ended));
    }

    private int endedBy(double seconds) {
        return countUpTo(seconds, rank -> log.get(Field.END_SECONDS, log.idByEndOrder(rank)));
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
