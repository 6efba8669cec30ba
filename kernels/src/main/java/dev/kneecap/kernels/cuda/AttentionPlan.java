package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/**
 * Who attends to what. A line is one sequence's context, for one KV head and up to 16 of its query heads. The lines are
 * laid end to end and cut into nearly equal shares, one for each thread block. A piece is the part of a line in one share.
 *
 * @param blockStarts each thread block's first piece, and then the number of pieces
 */
@SuppressWarnings("ArrayRecordComponent") // It goes to the GPU as it is.
record AttentionPlan(List<Piece> pieces, int[] blockStarts) {
    static final int PIECE_HEADS = 16;

    /** Starting and finishing a piece takes about as long as this many tiles. Many short lines must pay for it. */
    static final int OVERHEAD_TILES = 4;

    /** A line stretches or shrinks by up to this part of itself at each end, if that saves a block a second piece. */
    static final double SLACK = 0.1;

    /** Merging this many heads' results of one piece takes about as long as attending to a tile. */
    private static final double MERGED_HEADS_PER_TILE = 24;

    /** As in {@code attention.cuh}. Tiles are counted over the whole batch, one sequence after another. */
    record Piece(int firstQuery, int heads, int kvHead, int firstTile, int tokens, int firstOfLine, int piecesInLine) {
        /** With one of padding, so that two loads fetch it. */
        static final int INTS = 8;

        IntStream ints() {
            return IntStream.of(firstQuery, heads, kvHead, firstTile, tokens, firstOfLine, piecesInLine, 0);
        }
    }

    private record Line(int firstQuery, int heads, int kvHead, int firstTile, int tokens) {
        int costTiles() {
            return tiles(tokens) + OVERHEAD_TILES;
        }

        /** Where it lies is counted in blocks. Gives the tile at which each block's piece ends, if it has one. */
        SequencedMap<Integer, Integer> cuts(double start, double end) {
            SequencedMap<Integer, Integer> ends = new LinkedHashMap<>();
            for (int block = (int) start, done = 0; done < tiles(tokens); block++) {
                int upTo = Math.clamp(Math.round(costTiles() * (block + 1 - start) / (end - start)), 0, tiles(tokens));
                if (upTo > done) {
                    ends.put(block, upTo);
                    done = upTo;
                }
            }
            return ends;
        }

        Piece piece(int fromTile, int toTile, int firstOfLine, int piecesInLine) {
            int count = Math.min(tokens, toTile * GpuKvCache.TILE_TOKENS) - fromTile * GpuKvCache.TILE_TOKENS;
            return new Piece(firstQuery, heads, kvHead, firstTile + fromTile, count, firstOfLine, piecesInLine);
        }
    }

    static int tiles(int tokens) {
        return Math.ceilDiv(tokens, GpuKvCache.TILE_TOKENS);
    }

    static int linesPerSequence(AttentionShape shape) {
        return shape.kvHeads() * Math.ceilDiv(shape.groupSize(), PIECE_HEADS);
    }

    static AttentionPlan of(AttentionShape shape, int[] lengths, int blocks) {
        List<Line> lines = lines(shape, lengths);
        double[] edges = edges(lines, blocks);
        List<Piece> pieces = new ArrayList<>();
        int[] blockStarts = new int[blocks + 1];
        for (int i = 0; i < lines.size(); i++) {
            SequencedMap<Integer, Integer> cuts = lines.get(i).cuts(edges[i], edges[i + 1]);
            int firstOfLine = pieces.size();
            int done = 0;
            for (var cut : cuts.entrySet()) {
                pieces.add(lines.get(i).piece(done, cut.getValue(), firstOfLine, cuts.size()));
                blockStarts[cut.getKey() + 1]++;
                done = cut.getValue();
            }
        }
        Arrays.parallelPrefix(blockStarts, Integer::sum);
        return new AttentionPlan(pieces, blockStarts);
    }

    private static List<Line> lines(AttentionShape shape, int[] lengths) {
        List<Line> lines = new ArrayList<>();
        for (int sequence = 0, firstTile = 0; sequence < lengths.length; firstTile += tiles(lengths[sequence++])) {
            for (int head = 0, heads; head < shape.queryHeads(); head += heads) {
                heads = Math.min(PIECE_HEADS, shape.groupSize() - head % shape.groupSize());
                int firstQuery = sequence * shape.queryHeads() + head;
                lines.add(new Line(firstQuery, heads, head / shape.groupSize(), firstTile, lengths[sequence]));
            }
        }
        return lines;
    }

    /** Where each line starts, and the last ends, counted in blocks. */
    private static double[] edges(List<Line> lines, int blocks) {
        double share = Math.max(
                smallestShare(lines),
                lines.stream().mapToDouble(Line::costTiles).sum() / blocks);
        double[] edges = new double[lines.size() + 1];
        double at = 0;
        for (int i = 0; i < lines.size(); i++) {
            int cost = lines.get(i).costTiles();
            int next = lines.get(Math.min(i + 1, lines.size() - 1)).costTiles();
            at = Math.min(blocks, at + cost / share);
            boolean near = Math.abs(Math.rint(at) - at) <= SLACK * Math.min(cost, next) / share;
            edges[i + 1] = near ? Math.rint(at) : at;
        }
        return edges;
    }

    /** One block merges a line, so a line of n tiles in pieces of t takes t + cn / t. That is least at the root of cn. */
    private static double smallestShare(List<Line> lines) {
        return lines.stream()
                .mapToDouble(line -> Math.sqrt(line.heads / MERGED_HEADS_PER_TILE * tiles(line.tokens)))
                .reduce(GpuLimits.WARPS, Math::max);
    }
}
