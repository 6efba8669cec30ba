package dev.kneecap.kernels.attention;

import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Lanes;
import dev.kneecap.kernels.simd.ProductLoop;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Decode attention on the Vector API. It reads each block of the cache from memory once.
 *
 * <p>It takes a span of blocks at a time: all their keys, one softmax step, then all their values. Within a block it
 * goes from head to head, which is the order in memory, so even small blocks are long reads. Threads share out
 * sequences, and a sequence's KV heads when sequences are few.
 */
public final class VectorAttention implements DecodeAttention {
    /** Enough pieces to even out a ragged batch. */
    private static final int PIECES_PER_THREAD = 2;

    private final PagedKvCache cache;
    private final AttentionShape shape;
    private final int spanTokens;
    private final Team team;
    private final Team.Job job = this::attendPiece;
    private final HeadGroup[][] groupsByMember;

    // The call in progress.
    private DecodeBatch batch = new DecodeBatch(new int[0], new int[0][]);
    private MemorySegment queries = MemorySegment.NULL;
    private MemorySegment output = MemorySegment.NULL;
    private int slices;

    public VectorAttention(PagedKvCache cache, Team team) {
        this.cache = cache;
        this.team = team;
        shape = cache.shape();
        spanTokens = ProductLoop.MAX_LENGTH / shape.blockSize() * shape.blockSize();
        groupsByMember = new HeadGroup[team.size()][shape.kvHeads()];
        for (HeadGroup[] groups : groupsByMember) {
            Arrays.setAll(groups, kvHead -> new HeadGroup(cache, kvHead));
        }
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
        int sequence = piece / slices;
        int from = piece % slices * groups.length / slices;
        int to = (piece % slices + 1) * groups.length / slices;
        for (int head = from; head < to; head++) {
            groups[head].start(queries, sequence);
        }
        for (int first = 0; first < batch.length(sequence); first += spanTokens) {
            attendSpan(groups, from, to, sequence, first);
        }
        for (int head = from; head < to; head++) {
            groups[head].finish(output, sequence);
        }
    }

    private void attendSpan(HeadGroup[] groups, int from, int to, int sequence, int first) {
        int blockSize = shape.blockSize();
        int tokens = Math.min(spanTokens, batch.length(sequence) - first);
        for (int head = from; head < to; head++) {
            groups[head].startSpan(tokens);
        }
        for (int place = 0; place < tokens; place += blockSize) {
            int block = batch.block(sequence, (first + place) / blockSize);
            for (int head = from; head < to; head++) {
                groups[head].score(block, place, Math.min(blockSize, tokens - place));
            }
        }
        for (int head = from; head < to; head++) {
            groups[head].weigh(tokens);
        }
        for (int place = 0; place < tokens; place += blockSize) {
            int block = batch.block(sequence, (first + place) / blockSize);
            for (int head = from; head < to; head++) {
                groups[head].addValues(block, place, Math.min(blockSize, tokens - place));
            }
        }
    }
}
