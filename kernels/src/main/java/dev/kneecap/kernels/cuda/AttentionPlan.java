package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Who attends to what. A line is one sequence's context, for one KV head and up to 16 of its query heads. The lines are
 * laid end to end and cut into equal shares, one for each thread block. A piece is the part of a line in one share.
 *
 * @param blockStarts each thread block's first piece, and then the number of pieces
 * @param lineStarts the same for each line
 */
@SuppressWarnings("ArrayRecordComponent") // They go to the GPU as they are.
record AttentionPlan(List<Piece> pieces, int[] blockStarts, int[] lineStarts) {
    static final int PIECE_HEADS = 16;

    /** Starting and finishing a piece takes about as long as a tile for each warp. Many short lines must pay for it. */
    private static final int OVERHEAD_TILES = GpuLimits.WARPS;

    /** As in {@code attention.cuh}. Tiles are counted over the whole batch, one sequence after another. */
    record Piece(int firstQuery, int heads, int kvHead, int firstTile, int tokens) {
        static final int INTS = 5;

        IntStream ints() {
            return IntStream.of(firstQuery, heads, kvHead, firstTile, tokens);
        }
    }

    static int tiles(int tokens) {
        return Math.ceilDiv(tokens, GpuKvCache.TILE_TOKENS);
    }

    static int linesPerSequence(AttentionShape shape) {
        return shape.kvHeads() * Math.ceilDiv(shape.groupSize(), PIECE_HEADS);
    }

    static AttentionPlan of(AttentionShape shape, int[] lengths, int blocks) {
        long total = linesPerSequence(shape)
                * IntStream.of(lengths)
                        .mapToLong(length -> tiles(length) + OVERHEAD_TILES)
                        .sum();
        long share = Math.ceilDiv(total, (long) blocks * GpuLimits.WARPS) * GpuLimits.WARPS;
        List<Piece> pieces = new ArrayList<>();
        int[] blockStarts = new int[blocks + 1];
        IntStream.Builder lineStarts = IntStream.builder().add(0);
        long at = 0;
        for (int sequence = 0, firstTile = 0; sequence < lengths.length; firstTile += tiles(lengths[sequence++])) {
            for (int head = 0, heads; head < shape.queryHeads(); head += heads, at += OVERHEAD_TILES) {
                heads = Math.min(PIECE_HEADS, shape.groupSize() - head % shape.groupSize());
                for (int done = 0, tokens; done < lengths[sequence]; done += tokens, at += tiles(tokens)) {
                    tokens = (int) Math.min(lengths[sequence] - done, (share - at % share) * GpuKvCache.TILE_TOKENS);
                    pieces.add(new Piece(
                            sequence * shape.queryHeads() + head,
                            heads,
                            head / shape.groupSize(),
                            firstTile + tiles(done),
                            tokens));
                    blockStarts[(int) (at / share) + 1]++;
                }
                lineStarts.add(pieces.size());
            }
        }
        Arrays.parallelPrefix(blockStarts, Integer::sum);
        return new AttentionPlan(pieces, blockStarts, lineStarts.build().toArray());
    }
}
