package dev.kneecap.analysis.log;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The part of a point's history that is kept in full: the first few requests of each status, and every error's count. */
public final class Evidence {
    /** Failed and cut-off requests are the evidence of a fault, so this many are kept whatever the sample size. */
    public static final int MIN_FAULTS_KEPT = 20;

    /** Messages often hold a request's own numbers, so their variety has no natural end. */
    private static final int MAX_DISTINCT_ERRORS = 100;

    private static final int TOO_MANY_REQUESTS = 429;

    private final int sampleSize;
    private final List<RequestRecord> samples = new ArrayList<>();
    private final Map<Status, Integer> sampled = new EnumMap<>(Status.class);
    private final Map<String, Integer> errorCounts = new LinkedHashMap<>();
    private boolean successesFull;
    private int rateLimited;

    Evidence(int sampleSize) {
        this.sampleSize = sampleSize;
    }

    boolean wants(Status status) {
        return status != Status.SUCCESSFUL || !successesFull;
    }

    void add(RequestRecord request) {
        Status status = request.reply().status();
        if (sampled.merge(status, 1, Integer::sum)
                <= Math.max(sampleSize, status == Status.SUCCESSFUL ? 0 : MIN_FAULTS_KEPT)) {
            samples.add(request);
        } else {
            successesFull |= status == Status.SUCCESSFUL;
        }
        Reply.Failure failure = request.reply().failure();
        if (failure != null) {
            boolean listed = errorCounts.size() < MAX_DISTINCT_ERRORS || errorCounts.containsKey(failure.message());
            errorCounts.merge(listed ? failure.message() : "other errors", 1, Integer::sum);
            rateLimited += failure.httpStatus() == TOO_MANY_REQUESTS ? 1 : 0;
        }
    }

    public List<RequestRecord> samples() {
        return Collections.unmodifiableList(samples);
    }

    /** In the order in which they first occurred. */
    public Map<String, Integer> errorCounts() {
        return Collections.unmodifiableMap(errorCounts);
    }

    public int rateLimited() {
        return rateLimited;
    }
}
