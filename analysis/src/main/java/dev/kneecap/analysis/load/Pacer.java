package dev.kneecap.analysis.load;

import dev.kneecap.analysis.workload.Request;
import java.util.Iterator;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Decides when each request of a point is due. Times are seconds from the point's start. */
public sealed interface Pacer permits OpenLoop, ClosedLoop {
    double NEVER = Double.POSITIVE_INFINITY;

    /** {@code thinkSeconds} is a closed loop's pause between a reply and the same user's next conversation. */
    static Pacer of(
            Load load, double rampUpSeconds, Iterator<Request> requests, long seed, DoubleSupplier thinkSeconds) {
        return switch (load) {
            case Load.Open open -> new OpenLoop(open, rampUpSeconds, requests, seed);
            case Load.Closed closed -> new ClosedLoop(closed.maxConcurrency(), rampUpSeconds, requests, thinkSeconds);
        };
    }

    /** {@link #NEVER} if nothing more is due unless a reply ends. */
    double nextDueSeconds();

    /** The request that is due next. */
    Request take();

    /** {@code next} is the turn that follows the reply, if its conversation goes on. */
    void replyEnded(double now, boolean failed, Request.@Nullable Turn next);
}
