package dev.kneecap.analysis.load;

import dev.kneecap.analysis.workload.Request;
import java.util.Iterator;
import java.util.PriorityQueue;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** A fixed number of users, who join one by one during the ramp-up. */
final class ClosedLoop implements Pacer {
    /** Without it, a server that refuses at once would be sent requests without end, in no time. */
    private static final double PAUSE_AFTER_FAILURE_SECONDS = 0.05;

    private final PriorityQueue<Pending> idleUsers = Pending.queue();
    private final Iterator<Request> requests;
    private final DoubleSupplier thinkSeconds;

    ClosedLoop(int users, double rampUpSeconds, Iterator<Request> requests, DoubleSupplier thinkSeconds) {
        this.requests = requests;
        this.thinkSeconds = thinkSeconds;
        for (int user = 0; user < users; user++) {
            idleUsers.add(new Pending(rampUpSeconds * user / users + thinkSeconds.getAsDouble(), null));
        }
    }

    @Override
    public double nextDueSeconds() {
        for (Pending user = idleUsers.peek(); user != null; user = idleUsers.peek()) {
            if (user.turn() != null || requests.hasNext()) {
                return user.readySeconds();
            }
            idleUsers.remove();
        }
        return NEVER;
    }

    @Override
    public Request take() {
        Request turn = idleUsers.remove().turn();
        return turn != null ? turn : requests.next();
    }

    @Override
    public void replyEnded(double now, boolean failed, Request.@Nullable Turn next) {
        if (next != null) {
            idleUsers.add(new Pending(now + next.delaySeconds(), next.request()));
        } else {
            idleUsers.add(new Pending(
                    now + Math.max(thinkSeconds.getAsDouble(), failed ? PAUSE_AFTER_FAILURE_SECONDS : 0), null));
        }
    }
}
