package dev.kneecap.kernels.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

@Tag("cuda")
class AttentionPlanTest {
    @Property(seed = "7", tries = 300)
    void everyTokenIsInOnePieceAndNoBlockHasMuchMoreThanItsShare(
            @ForAll @Size(min = 1, max = 40) List<@IntRange(min = 1, max = 50_000) Integer> lengths,
            @ForAll @IntRange(min = 1, max = 8) int kvHeads,
            @ForAll @IntRange(min = 1, max = 40) int groupSize,
            @ForAll @IntRange(min = 1, max = 300) int blocks) {
        var shape = new AttentionShape(kvHeads * groupSize, kvHeads, 64, 16, Precision.BF16);
        AttentionPlan plan = AttentionPlan.of(
                shape, lengths.stream().mapToInt(length -> length).toArray(), blocks);
        int lines = lengths.size() * AttentionPlan.linesPerSequence(shape);

        assertThat(plan.pieces()).hasSize(plan.blockStarts()[blocks]).hasSizeLessThanOrEqualTo(lines + blocks);

        var byLine = plan.pieces().stream().collect(Collectors.groupingBy(AttentionPlan.Piece::firstQuery));
        int[] tokensByHead = new int[lengths.size() * shape.queryHeads()];
        for (AttentionPlan.Piece piece : plan.pieces()) {
            assertThat(plan.pieces().subList(piece.firstOfLine(), piece.firstOfLine() + piece.piecesInLine()))
                    .isEqualTo(byLine.get(piece.firstQuery()));
            for (int head = piece.firstQuery(); head < piece.firstQuery() + piece.heads(); head++) {
                tokensByHead[head] += piece.tokens();
            }
        }
        assertThat(tokensByHead)
                .isEqualTo(IntStream.range(0, tokensByHead.length)
                        .map(head -> lengths.get(head / shape.queryHeads()))
                        .toArray());

        IntSummaryStatistics tiles = IntStream.range(0, blocks)
                .map(block -> plan.pieces().subList(plan.blockStarts()[block], plan.blockStarts()[block + 1]).stream()
                        .mapToInt(piece -> AttentionPlan.tiles(piece.tokens()))
                        .sum())
                .summaryStatistics();
        double share = tiles.getAverage() + (double) AttentionPlan.OVERHEAD_TILES * lines / blocks;
        // A line is never cut so fine that merging it takes longer than a piece.
        double smallest = Math.max(GpuLimits.WARPS, Math.sqrt(AttentionPlan.tiles(Collections.max(lengths))));
        assertThat((double) tiles.getMax())
                .isLessThanOrEqualTo(Math.max(share, smallest) / (1 - 2 * AttentionPlan.SLACK) + 2);
    }
}
