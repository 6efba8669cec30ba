package dev.kneecap.analysis.load;

import dev.kneecap.analysis.workload.Request;
import java.util.Iterator;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Arrivals on a schedule. A conversation's later turn takes the first arrival after its pause, so the rate counts
 * requests, not conversations.
 */
final class OpenLoop implements Pacer {
    private final Load.Open load;
    private final double rampUpSeconds;
    private final Iterator<Request> requests;
    private final DoubleSupplier gaps;
    private final PriorityQueue<Pending> turns = Pending.queue();

    private long arrivalsLeft;
    /** The schedule's clock, which ticks once for each request that is expected to have arrived. */
    private double expectedArrivals;

    private double scheduledSeconds;
    private @Nullable Request opening;

    OpenLoop(Load.Open load, double rampUpSeconds, Iterator<Request> requests, long seed) {
        this.load = load;
        this.rampUpSeconds = rampUpSeconds;
        this.requests = requests;
        gaps = load instanceof Load.Rate rate ? rate.arrivals().gaps(seed) : () -> 0;

        arrivalsLeft = load.size().isPresent() ? load.size().getAsInt() : Long.MAX_VALUE;
        opening = nextOpening();
        scheduledSeconds = schedule();
    }

    @Override
    public double nextDueSeconds() {
        if (opening != null) {
            return scheduledSeconds;
        }
        Pending turn = turns.peek();
        return turn == null ? NEVER : Math.max(scheduledSeconds, turn.readySeconds());
    }

    @Override
    public Request take() {
        Request request = opening;
        Pending turn = turns.peek();
        if (request == null || (turn != null && turn.readySeconds() <= scheduledSeconds)) {
            request = Objects.requireNonNull(turns.remove().turn());
        } else {
            opening = nextOpening();
        }
        expectedArrivals += gaps.getAsDouble();
        scheduledSeconds = schedule();
        return request;
    }

    @Override
    public void replyEnded(double now, boolean failed, Request.@Nullable Turn next) {
        if (next != null) {
            turns.add(new Pending(now + next.delaySeconds(), next.request()));
        }
    }

    private @Nullable Request nextOpening() {
        return arrivalsLeft-- > 0 && requests.hasNext() ? requests.next() : null;
    }

    private double schedule() {
        if (load instanceof Load.Rate rate) {
            // The rate climbs in a straight line during the ramp-up, which therefore holds half as many arrivals.
            double steadySeconds = expectedArrivals / rate.requestsPerSecond();
            return steadySeconds < rampUpSeconds / 2
                    ? Math.sqrt(2 * steadySeconds * rampUpSeconds)
                    : steadySeconds + rampUpSeconds / 2;
        }
        return load instanceof Load.Replay replay && opening != null
                ? opening.arrivalSeconds() * replay.timeScale()
                : scheduledSeconds;
    }
}
