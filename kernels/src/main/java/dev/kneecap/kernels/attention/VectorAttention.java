package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Lanes;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decode attention on the Vector API. It reads each block of the cache from memory once.
 *
 * <p>It takes a span of two blocks at a time, and goes through them together from head to head. That is the order in
 * memory, so each block is one long read. Threads share out sequences, and a sequence's KV heads when sequences are few.
 */
public final class VectorAttention implements DecodeAttention {
    /** Enough pieces to even out a ragged batch. */
    private static final int PIECES_PER_THREAD = 2;

    private final PagedKvCache cache;
    private final AttentionShape shape;

    private final Team team;
    private final Team.Job job = this::attendPiece;
    private final HeadGroup[][] groupsByMember;
    private final Span[] spans;

    // The call in progress.
    private DecodeBatch batch = new DecodeBatch(new int[0], new int[0][]);
    private MemorySegment queries = MemorySegment.NULL;
    private MemorySegment output = MemorySegment.NULL;
    private int slices;

    public VectorAttention(PagedKvCache cache, Team team) {
        this.cache = cache;
        this.team = team;
        shape = cache.shape();
        spans = Stream.generate(() -> new Span(cache)).limit(team.size()).toArray(Span[]::new);
        groupsByMember = Stream.of(spans)
                .map(span -> IntStream.range(0, shape.kvHeads())
                        .mapToObj(kvHead -> new HeadGroup(shape, kvHead, span))
                        .toArray(HeadGroup[]::new))
                .toArray(HeadGroup[][]::new);
    }

    @Override
    public int vectorBits() {
        return Lanes.BITS;
    }

    @Override
    public void attend(DecodeBatch batch, MemorySegment queries, MemorySegment output) {
        batch.check(cache, queries, output);
        this.batch = batch;
        this.queries = queries;
        this.output = output;
        slices = team.size() == 1 ? 1 : slicesForLongest();
        team.run(job, batch.size() * slices);
    }

    /** Cuts sequences so finely that no piece of the longest is a large part of a thread's share. */
    private int slicesForLongest() {
        long total = 1;
        long longest = 0;
        for (int sequence = 0; sequence < batch.size(); sequence++) {
            total += batch.length(sequence);
            longest = Math.max(longest, batch.length(sequence));
        }
        return Math.clamp(Math.ceilDiv(longest * PIECES_PER_THREAD * team.size(), total), 1, shape.kvHeads());
    }

    private void attendPiece(int member, int piece) {
        HeadGroup[] groups = groupsByMember[member];
        Span span = spans[member];
        int sequence = piece / slices;
        int from = piece % slices * groups.length / slices;
        int to = (piece % slices + 1) * groups.length / slices;
        for (int head = from; head < to; head++) {
            groups[head].start(queries, sequence);
        }
        for (int first = 0; first < batch.length(sequence); first += span.tokens()) {
            span.moveTo(batch, sequence, first);
            for (int head = from; head < to; head++) {
                groups[head].attendToSpan();
            }
        }
        for (int head = from; head < to; head++) {
            groups[head].finish(output, sequence);
        }
    }
}
