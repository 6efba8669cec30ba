package dev.kneecap.analysis.point;

import dev.kneecap.analysis.log.Reply;

/** Where a server's answers go. Times are seconds from the point's start, and never run backwards. */
public interface Replies {
    /** At most once for a request, before it ends. */
    void firstToken(int id, double now);

    /**
     * A simulated server that already knows when a request will end may say so at once, if that is before this time
     * and every earlier request has ended. It saves an event, where nothing that the client does depends on replies.
     */
    default double answerAheadUntilSeconds() {
        return Double.NEGATIVE_INFINITY;
    }

    /** Exactly once for every request. */
    void ended(int id, double now, Reply reply);
}
