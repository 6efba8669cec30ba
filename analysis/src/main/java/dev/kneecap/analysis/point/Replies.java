package dev.kneecap.analysis.point;

import dev.kneecap.analysis.log.Reply;

/** Where a server's answers go. Times are seconds from the point's start, and never run backwards. */
public interface Replies {
    /** At most once for a request, before it ends. */
    void firstToken(int id, double now);

    /** Exactly once for every request. */
    void ended(int id, double now, Reply reply);
}
