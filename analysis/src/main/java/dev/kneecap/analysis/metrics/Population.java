package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.log.Field;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.log.Window;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The requests that overlap a window, chosen by a mask of statuses. */
final class Population {
    static final int SUCCESSFUL = mask(Status.SUCCESSFUL);
    static final int ERRORED = mask(Status.ERRORED);
    static final int INCOMPLETE = mask(Status.INCOMPLETE);

    static final int NOT_FAILED = SUCCESSFUL | INCOMPLETE;

    private final RequestLog log;
    private final Window window;
    private final int present;
    private final Map<Integer, int[]> overlapping = new HashMap<>();
    private final Map<Integer, int[]> firstTokenAfterStart = new HashMap<>();

    Population(RequestLog log, Window window) {
        this.log = log;
        this.window = window;
        present = mask(Arrays.stream(Status.values())
                .filter(status -> log.count(status) > 0)
                .toArray(Status[]::new));
    }

    static int mask(Status... statuses) {
        int mask = 0;
        for (Status status : statuses) {
            mask |= 1 << status.index();
        }
        return mask;
    }

    /** The mask less the statuses that no request has, so that views of the same requests share their work. */
    int effective(int mask) {
        return mask & present;
    }

    /** @param afterStart the time that has to lie after the window's start */
    boolean overlaps(int mask, int id, Field afterStart) {
        return (mask >> log.status(id).index() & 1) != 0
                && log.get(Field.DUE_SECONDS, id) <= window.endSeconds()
                && window.isAfterStart(log.get(afterStart, id));
    }

    int[] ids(int mask) {
        return overlapping.computeIfAbsent(effective(mask), wanted -> select(wanted, Field.END_SECONDS));
    }

    /** Without those whose first token came during the warm-up. */
    int[] idsForFirstToken(int mask) {
        return window.startSeconds() == 0
                ? ids(mask)
                : firstTokenAfterStart.computeIfAbsent(
                        effective(mask), wanted -> select(wanted, Field.FIRST_TOKEN_SECONDS));
    }

    private int[] select(int mask, Field afterStart) {
        int[] ids = new int
                [Arrays.stream(Status.values())
                        .filter(status -> (mask & mask(status)) != 0)
                        .mapToInt(log::count)
                        .sum()];
        if (ids.length == log.size()
                && window.startSeconds() == 0
                && afterStart == Field.END_SECONDS
                && (ids.length == 0 || log.get(Field.DUE_SECONDS, ids.length - 1) <= window.endSeconds())) {
            for (int id = 0; id < ids.length; id++) {
                ids[id] = id;
            }
            return ids;
        }
        int found = 0;
        for (int id = 0; id < log.size() && found < ids.length; id++) {
            if (overlaps(mask, id, afterStart)) {
                ids[found++] = id;
            }
        }
        return found == ids.length ? ids : Arrays.copyOf(ids, found);
    }
}
