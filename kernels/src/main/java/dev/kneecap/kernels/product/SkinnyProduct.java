package dev.kneecap.kernels.product;

import dev.kneecap.kernels.Operands;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.simd.Bands;
import dev.kneecap.kernels.simd.Panels;
import dev.kneecap.kernels.simd.Scratch;
import dev.kneecap.kernels.simd.TiledProduct;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Multiplies a batch of f32 rows by a matrix of weights, which it reads from memory once. Activations are never
 * quantized. It owns its scratch memory, so it serves one caller at a time, and allocates only at its first call with
 * each batch size, format and number of inputs.
 */
public final class SkinnyProduct {
    public static final int MAX_BATCH = 1024;

    /** Enough pieces to even out the threads, and few enough that each reads long streams. */
    private static final int PIECES_PER_THREAD = 16;

    /** What the calls with one batch size and one layout of weights need. */
    private record Plan(Panels layout, int batch, TiledProduct product, List<Bands> sumsByMember) {}

    private final Team team;
    private final Team.Job job = this::multiplyPiece;
    private final List<Plan> plans = new ArrayList<>();
    private final long[][] startsByMember;
    /** Interleaved. */
    private Scratch activations = new Scratch(0);

    // The call in progress.
    private @Nullable PackedWeights weights;
    private @Nullable Plan plan;
    private MemorySegment output = MemorySegment.NULL;
    private int groupsPerPiece;

    public SkinnyProduct(Team team) {
        this.team = team;
        startsByMember = new long[team.size()][PackedWeights.STRIPS];
    }

    /**
     * With f16 or quantized weights, activations must stay under 2^72.
     *
     * @param input f32, {@code [batch][inputs]}
     * @param output f32, {@code [batch][outputs]}
     * @throws IllegalArgumentException if a size does not fit the weights; nothing is written
     */
    public void multiply(PackedWeights weights, MemorySegment input, MemorySegment output) {
        int batch = Operands.rows("the input", input, weights.inputs());
        checkBatch(batch);
        Operands.checkSize("the output", output, (long) batch * weights.outputs());
        this.weights = weights;
        this.output = output;
        plan = plan(weights, batch);
        plan.product.interleave(input, 0, weights.inputs(), TiledProduct.gain(weights.precision()), activations);
        groupsPerPiece = Math.ceilDiv(weights.groups(), PIECES_PER_THREAD * team.size());
        team.run(job, Math.ceilDiv(weights.groups(), groupsPerPiece));
    }

    public static void checkBatch(int batch) {
        if (batch < 1 || batch > MAX_BATCH) {
            throw new IllegalArgumentException("the batch must be from 1 to " + MAX_BATCH + " rows, not " + batch);
        }
    }

    private Plan plan(PackedWeights weights, int batch) {
        for (int i = 0; i < plans.size(); i++) {
            Plan known = plans.get(i);
            if (known.batch == batch && known.layout.isLike(weights.layout)) {
                return known;
            }
        }
        int size = Bands.size(batch, weights.inputs());
        if (activations.size() < size) {
            activations = new Scratch(size);
        }
        List<Bands> sums = Stream.generate(() -> new Bands(batch, weights.groupOutputs()))
                .limit(team.size())
                .toList();
        var product = new TiledProduct(weights.layout, TiledProduct.Join.SIDE_BY_SIDE, batch, true);
        plans.add(new Plan(weights.layout, batch, product, sums));
        return plans.getLast();
    }

    private void multiplyPiece(int member, int piece) {
        PackedWeights weights = Objects.requireNonNull(this.weights);
        Plan plan = Objects.requireNonNull(this.plan);
        Bands sums = plan.sumsByMember.get(member);
        long[] starts = startsByMember[member];
        int end = Math.min(weights.groups(), (piece + 1) * groupsPerPiece);
        for (int group = piece * groupsPerPiece; group < end; group++) {
            for (int strip = 0; strip < PackedWeights.STRIPS; strip++) {
                starts[strip] = weights.stripAt(group, strip);
            }
            sums.clear(weights.groupOutputs());
            plan.product.accumulate(
                    activations, weights.memory, starts, weights.inputs(), weights.groupOutputs(), sums);
            int first = group * weights.groupOutputs();
            int length = Math.min(weights.groupOutputs(), weights.outputs() - first);
            for (int row = 0; row < plan.batch; row++) {
                sums.row(row).scale(0, length, weights.outputGain);
                sums.row(row).store(0, length, output, (long) row * weights.outputs() + first);
            }
        }
    }
}
