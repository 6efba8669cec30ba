package dev.kneecap.analysis.point;

import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.workload.Request;
import java.util.Map;

/**
 * The server's side of a point, as its {@link Driver} sees it. It answers by calling {@link Replies}, which it may do
 * from inside any of these methods.
 */
public interface Server {
    void send(int id, Request request, double now);

    /** The chunks with tokens that each unfinished request has received, by id. Those with none may be left out. */
    Map<Integer, Integer> chunksReceived();

    /** Ends every unfinished request as {@link Status#INCOMPLETE}, before it returns. */
    void cutOff(double now);

    /** Server-side figures should cover the window alone. It opens a second time if the point has a warm-up. */
    default void windowOpened(double now) {}

    default void windowClosed(double now) {}

    /** In a closed loop, how long a user pauses before the next conversation. */
    default double thinkSeconds() {
        return 0;
    }
}
