package dev.kneecap.analysis.log;

import dev.kneecap.analysis.stats.Column;
import java.util.Map;

/**
 * The measured part of a point: after {@code startSeconds}, up to and including {@code endSeconds}.
 *
 * @param chunksAtStart the chunks that each request then in flight had received, by id; none if it is absent
 * @param chunksAtEnd the same for the window's end
 */
public record Window(
        double startSeconds,
        double endSeconds,
        Map<Integer, Integer> chunksAtStart,
        Map<Integer, Integer> chunksAtEnd) {

    public double seconds() {
        return endSeconds - startSeconds;
    }

    /** Whether something at this time came after the warm-up. False for NaN. */
    public boolean isAfterStart(double seconds) {
        return startSeconds == 0 ? seconds >= 0 : seconds > startSeconds;
    }

    /** How many requests have this time of theirs inside it. */
    public int count(RequestLog log, Field time) {
        Column times = log.column(time);
        int count = 0;
        for (int id = 0; id < log.size(); id++) {
            count += contains(times.get(id)) ? 1 : 0;
        }
        return count;
    }

    public boolean contains(double seconds) {
        return isAfterStart(seconds) && seconds <= endSeconds;
    }
}
