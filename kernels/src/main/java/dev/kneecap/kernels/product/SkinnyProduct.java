package dev.kneecap.kernels.product;

import static dev.kneecap.kernels.simd.ProductLoop.MAX_LENGTH;
import static dev.kneecap.kernels.simd.ProductLoop.ROW_PANELS;
import static dev.kneecap.kernels.simd.ProductLoop.STRIDE;

import dev.kneecap.kernels.Operands;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.ProductLoop;
import dev.kneecap.kernels.simd.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Multiplies a batch of f32 rows by a matrix of weights, which it reads from memory once. Activations are never
 * quantized. It owns its scratch memory, so it serves one caller at a time, and allocates only when a call is larger
 * than any before it.
 */
public final class SkinnyProduct {
    public static final int MAX_BATCH = 1024;

    /** The inputs that every tile passes over in turn, while that part of the panel is in the first-level cache. */
    private static final int CHUNK = MAX_LENGTH;

    /** Enough pieces to even out the threads, and few enough that each reads long streams. */
    private static final int PIECES_PER_THREAD = 16;

    private final Team team;
    private final Team.Job job = this::multiplyPiece;
    private final Map<Precision, ProductLoop[]> loopsByPrecision = new EnumMap<>(Precision.class);

    private final Scratch[] sumsByMember;

    /** The activations as {@code [chunk][row][STRIDE]}. */
    private Scratch left = new Scratch(0);

    // The call in progress.
    private @Nullable PackedWeights weights;
    private MemorySegment output = MemorySegment.NULL;
    private final int[] heights = new int[ProductLoop.tiles(MAX_BATCH)];
    private int batch;
    private int groupsPerPiece;

    public SkinnyProduct(Team team) {
        this.team = team;
        sumsByMember = new Scratch[team.size()];
        Arrays.fill(sumsByMember, left);
    }

    /**
     * With f16 or quantized weights, activations must stay under 2^72.
     *
     * @param input f32, {@code [batch][inputs]}
     * @param output f32, {@code [batch][outputs]}
     * @throws IllegalArgumentException if a size does not fit the weights; nothing is written
     */
    public void multiply(PackedWeights weights, MemorySegment input, MemorySegment output) {
        batch = Operands.rows("the input", input, weights.inputs());
        checkBatch(batch);
        Operands.checkSize("the output", output, (long) batch * weights.outputs());
        this.weights = weights;
        this.output = output;
        prepare(weights);
        stage(input, weights.inputs(), ProductLoop.gain(weights.precision()));
        int groups = Math.ceilDiv(weights.outputs(), PackedWeights.GROUP);
        groupsPerPiece = Math.ceilDiv(groups, PIECES_PER_THREAD * team.size());
        team.run(job, Math.ceilDiv(groups, groupsPerPiece));
    }

    public static void checkBatch(int batch) {
        if (batch < 1 || batch > MAX_BATCH) {
            throw new IllegalArgumentException("the batch must be from 1 to " + MAX_BATCH + " rows, not " + batch);
        }
    }

    private void prepare(PackedWeights weights) {
        for (int tile = 0; tile < ProductLoop.tiles(batch); tile++) {
            heights[tile] = ProductLoop.firstRow(tile + 1, batch) - ProductLoop.firstRow(tile, batch);
        }
        int size = Math.multiplyExact(Math.ceilDiv(weights.inputs(), CHUNK), batch * STRIDE);
        if (left.size() < size) {
            left = new Scratch(size);
        }
        if (sumsByMember[0].size() < batch * STRIDE) {
            Arrays.setAll(sumsByMember, _ -> new Scratch(batch * STRIDE));
        }
        if (!loopsByPrecision.containsKey(weights.precision())) {
            ProductLoop[] byRows = new ProductLoop[ProductLoop.MAX_ROWS + 1];
            Arrays.setAll(byRows, rows -> rows <= 1 ? weights.panels.rowLoop() : weights.panels.tileLoop(rows));
            loopsByPrecision.put(weights.precision(), byRows);
        }
    }

    private void stage(MemorySegment input, int inputs, float gain) {
        for (int row = 0; row < batch; row++) {
            for (int first = 0; first < inputs; first += CHUNK) {
                int length = Math.min(CHUNK, inputs - first);
                int to = (first / CHUNK * batch + row) * STRIDE;
                left.load(input, (long) row * inputs + first, to, length, 0);
                left.scale(to, length, gain);
            }
        }
    }

    private void multiplyPiece(int member, int piece) {
        PackedWeights weights = Objects.requireNonNull(this.weights);
        Scratch sums = sumsByMember[member];
        int groups = Math.ceilDiv(weights.outputs(), PackedWeights.GROUP);
        for (int group = piece * groupsPerPiece; group < Math.min(groups, (piece + 1) * groupsPerPiece); group++) {
            for (int i = 0; i < ROW_PANELS; i += batch == 1 ? ROW_PANELS : 1) {
                sumPanel(weights, (long) group * ROW_PANELS + i, sums, i * weights.panels.width());
            }
            drain(weights, group * PackedWeights.GROUP, sums);
        }
    }

    private void sumPanel(PackedWeights weights, long panel, Scratch sums, int column) {
        ProductLoop[] loops = Objects.requireNonNull(loopsByPrecision.get(weights.precision()));
        int depth = PackedWeights.depth(weights.inputs());
        int tiles = ProductLoop.tiles(batch);

        for (int first = 0, chunk = 0; first < depth; first += CHUNK, chunk += batch * STRIDE) {
            int length = Math.min(CHUNK, depth - first);
            for (int tile = 0, at = 0; tile < tiles; tile++) {
                int height = heights[tile];
                loops[height].accumulate(left, chunk + at, weights.panels, panel, first, length, sums, at + column);
                at += height * STRIDE;
            }
        }
    }

    /** Moves a group's sums to the output, and leaves zeros. */
    private void drain(PackedWeights weights, int firstOutput, Scratch sums) {
        int length = Math.min(PackedWeights.GROUP, weights.outputs() - firstOutput);
        for (int row = 0; row < batch; row++) {
            sums.scale(row * STRIDE, length, weights.outputGain);
            sums.store(row * STRIDE, length, output, (long) row * weights.outputs() + firstOutput);
            sums.clear(row * STRIDE, PackedWeights.GROUP);
        }
    }
}
