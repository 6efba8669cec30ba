package dev.kneecap.analysis.log;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.stats.Column;
import dev.kneecap.analysis.workload.Request;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row for each request, in the order sent. Times are seconds from the point's start, and never run backwards. One
 * thread writes it, and it is read only after {@link #close}.
 */
public final class RequestLog {
    /** About 1.5 GB of a simulation's log. */
    public static final int MAX_REQUESTS = 20_000_000;

    private static final Status[] STATUSES = Status.values();

    private final Column[] columns = new Column[Field.values().length];
    private final Evidence evidence;
    private final int[] countByStatus = new int[STATUSES.length];
    private byte[] statuses;
    private int[] endOrder;
    private int size;
    private int ended;
    /** The reply that every request so far has had, as all of a queue's jobs do; its columns need no writing. */
    private @Nullable Reply onlyReply;

    public RequestLog(int expectedRequests, int sampleSize) {
        int capacity = Math.clamp(expectedRequests, 1024, MAX_REQUESTS);
        Arrays.setAll(columns, _ -> new Column(capacity));
        evidence = new Evidence(sampleSize);
        statuses = new byte[capacity];
        endOrder = new int[capacity];
    }

    /** Returns the request's id, which is its row. */
    public int sent(Request request, double dueSeconds, double now) {
        if (size == statuses.length) {
            grow();
        }
        int id = size++;
        set(Field.DUE_SECONDS, id, dueSeconds);
        set(Field.HELD_SECONDS, id, now - dueSeconds);
        set(Field.FIRST_TOKEN_SECONDS, id, Double.NaN);
        set(Field.ASKED_PROMPT_TOKENS, id, request.promptTokens());
        set(Field.ASKED_OUTPUT_TOKENS, id, request.outputTokens());
        return id;
    }

    public void firstToken(int id, double now) {
        set(Field.FIRST_TOKEN_SECONDS, id, now);
    }

    @SuppressWarnings("ReferenceEquality")
    public void ended(int id, double now, Reply reply) {
        set(Field.END_SECONDS, id, now);
        if (reply != onlyReply) {
            onlyReply = ended == 0 ? reply : null;
            write(id, reply);
        }
        statuses[id] = (byte) reply.status().index();
        countByStatus[reply.status().index()]++;
        endOrder[ended++] = id;
        if (evidence.wants(reply.status())) {
            evidence.add(new RequestRecord(
                    id, get(Field.DUE_SECONDS, id), sentSeconds(id), get(Field.FIRST_TOKEN_SECONDS, id), now, reply));
        }
    }

    private void write(int id, Reply reply) {
        Reply.Wire wire = reply.wire();
        set(Field.PROMPT_TOKENS, id, reply.promptTokens());
        set(Field.OUTPUT_TOKENS, id, reply.outputTokens());
        set(Field.STREAM_SECONDS, id, reply.streamSeconds());
        set(Field.STALL_SECONDS, id, reply.stallSeconds());
        set(Field.REASONING_SECONDS, id, wire == null ? 0 : wire.reasoningSeconds());
        set(Field.SURPLUS_TOKENS, id, wire == null ? 0 : reply.outputTokens() - wire.chunks());
        set(Field.FIRST_CHUNK_TOKENS, id, wire == null ? 1 : wire.firstChunkTokens());
        set(Field.CACHED_TOKENS, id, wire == null || wire.cachedTokens() < 0 ? Double.NaN : wire.cachedTokens());
        set(Field.ESTIMATED, id, wire != null && wire.estimated() ? 1 : 0);
        set(Field.WORDS, id, wire == null ? Double.NaN : wire.words());
        set(Field.CHARACTERS, id, wire == null ? Double.NaN : wire.characters());
    }

    private void set(Field field, int id, double value) {
        column(field).set(id, value);
    }

    private void grow() {
        int capacity = Math.min(size + size / 2, MAX_REQUESTS);
        statuses = Arrays.copyOf(statuses, capacity);
        endOrder = Arrays.copyOf(endOrder, capacity);
        for (Column column : columns) {
            column.resize(capacity);
        }
    }

    public void close() {
        if (ended != size) {
            throw new IllegalStateException((size - ended) + " requests never ended");
        }
        for (Column column : columns) {
            column.resize(size);
        }
    }

    public int size() {
        return size;
    }

    @SuppressWarnings("EnumOrdinal")
    public Column column(Field field) {
        return columns[field.ordinal()];
    }

    public double get(Field field, int id) {
        return column(field).get(id);
    }

    /** One request's latency so far; a first token that never came counts as its age. NaN if it has no such latency. */
    public double latencySeconds(int id, Latency.Metric metric) {
        double age = get(Field.END_SECONDS, id) - get(Field.DUE_SECONDS, id);
        double ttft = get(Field.FIRST_TOKEN_SECONDS, id) - get(Field.DUE_SECONDS, id);
        return switch (metric) {
            case E2E -> age;
            case TTFT -> Double.isNaN(ttft) ? age : ttft;
            case TPOT ->
                get(Field.STREAM_SECONDS, id) / (get(Field.OUTPUT_TOKENS, id) - get(Field.FIRST_CHUNK_TOKENS, id));
            case STALL -> get(Field.STALL_SECONDS, id);
        };
    }

    public double sentSeconds(int id) {
        return get(Field.DUE_SECONDS, id) + get(Field.HELD_SECONDS, id);
    }

    public Status status(int id) {
        return STATUSES[statuses[id]];
    }

    public int count(Status status) {
        return countByStatus[status.index()];
    }

    /** The id of the request that was the {@code rank}th to end, from 0. */
    public int idByEndOrder(int rank) {
        return endOrder[rank];
    }

    public Evidence evidence() {
        return evidence;
    }
}
