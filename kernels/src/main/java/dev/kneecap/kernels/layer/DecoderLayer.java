package dev.kneecap.kernels.layer;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.kernels.Operands;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.attention.DecodeAttention;
import dev.kneecap.kernels.attention.DecodeBatch;
import dev.kneecap.kernels.attention.PagedKvCache;
import dev.kneecap.kernels.attention.VectorAttention;
import dev.kneecap.kernels.product.PackedWeights;
import dev.kneecap.kernels.product.SkinnyProduct;
import dev.kneecap.kernels.rows.Residual;
import dev.kneecap.kernels.rows.RmsNorm;
import dev.kneecap.kernels.rows.Rope;
import dev.kneecap.kernels.rows.SwiGlu;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One decode step through a Llama layer: RMSNorm, attention with RoPE and a KV append, a residual, then RMSNorm, SwiGLU
 * and a residual. It serves one caller at a time, and allocates only for a batch size that it has not seen.
 */
public final class DecoderLayer {
    private final LayerShape shape;
    private final Map<Projection, PackedWeights> weights = new EnumMap<>(Projection.class);
    private final PagedKvCache cache;
    private final SkinnyProduct product;
    private final DecodeAttention attention;
    private final RmsNorm attentionNorm;
    private final RmsNorm feedForwardNorm;
    private final Rope queryRope;
    private final Rope keyRope;
    private final SwiGlu swiGlu;
    private final Residual residual;

    private final int[] positions = new int[SkinnyProduct.MAX_BATCH];
    private final float[] key;
    private final float[] value;
    private final @Nullable Activations[] byBatch = new Activations[SkinnyProduct.MAX_BATCH + 1];
    private @Nullable Activations largest;

    public DecoderLayer(
            LayerShape shape,
            Function<Projection, PackedWeights> projections,
            float[] attentionNormWeights,
            float[] feedForwardNormWeights,
            PagedKvCache cache,
            Team team) {
        if (!cache.shape().equals(shape.attention())) {
            throw new IllegalArgumentException("the cache is for " + cache.shape() + ", not " + shape.attention());
        }
        if (attentionNormWeights.length != shape.hiddenSize() || feedForwardNormWeights.length != shape.hiddenSize()) {
            throw new IllegalArgumentException("each norm needs " + shape.hiddenSize() + " weights");
        }
        for (Projection projection : Projection.values()) {
            PackedWeights matrix = projections.apply(projection);
            if (matrix.outputs() != shape.outputs(projection) || matrix.inputs() != shape.inputs(projection)) {
                throw new IllegalArgumentException("%s must be %s x %s, not %s x %s"
                        .formatted(
                                projection,
                                shape.outputs(projection),
                                shape.inputs(projection),
                                matrix.outputs(),
                                matrix.inputs()));
            }
            weights.put(projection, matrix);
        }
        this.shape = shape;
        this.cache = cache;
        AttentionShape heads = shape.attention();
        double[] frequencies = Rope.frequencies(heads.headSize(), shape.ropeBase());
        product = new SkinnyProduct(team);
        attention = new VectorAttention(cache, team);
        attentionNorm = new RmsNorm(attentionNormWeights, shape.normEpsilon(), team);
        feedForwardNorm = new RmsNorm(feedForwardNormWeights, shape.normEpsilon(), team);
        queryRope = new Rope(heads.queryHeads(), frequencies, team);
        keyRope = new Rope(heads.kvHeads(), frequencies, team);
        swiGlu = new SwiGlu(shape.feedForwardSize(), team);
        residual = new Residual(shape.hiddenSize(), team);
        key = new float[heads.kvFloats()];
        value = new float[heads.kvFloats()];
    }

    /**
     * Each sequence's length counts its new token, whose key and value go into its last slot.
     *
     * @param input f32, {@code [sequences][hiddenSize]}
     * @param output the same shape; it may be the input
     * @throws IllegalArgumentException before anything is written if the batch does not fit, and before the output is
     *     if a new key or value is not finite in the cache's precision
     */
    public void step(DecodeBatch batch, MemorySegment input, MemorySegment output) {
        Activations a = activations(batch.size());
        Operands.checkSize("the input", input, (long) batch.size() * shape.hiddenSize());
        Operands.checkSize("the output", output, (long) batch.size() * shape.hiddenSize());
        batch.check(cache, a.queries(), a.attended());
        for (int sequence = 0; sequence < batch.size(); sequence++) {
            positions[sequence] = batch.length(sequence) - 1;
        }

        attentionNorm.apply(input, a.normed());
        project(Projection.QUERY, a.normed(), a.queries());
        project(Projection.KEY, a.normed(), a.keys());
        project(Projection.VALUE, a.normed(), a.values());
        queryRope.apply(positions, a.queries(), a.queries());
        keyRope.apply(positions, a.keys(), a.keys());
        append(batch, a);
        attention.attend(batch, a.queries(), a.attended());
        project(Projection.OUTPUT, a.attended(), a.hidden());
        residual.add(input, a.hidden());

        feedForwardNorm.apply(a.hidden(), a.normed());
        project(Projection.GATE, a.normed(), a.gate());
        project(Projection.UP, a.normed(), a.up());
        swiGlu.apply(a.gate(), a.up(), a.gate());
        project(Projection.DOWN, a.gate(), output);
        residual.add(a.hidden(), output);
    }

    private void project(Projection projection, MemorySegment input, MemorySegment output) {
        product.multiply(Objects.requireNonNull(weights.get(projection)), input, output);
    }

    private void append(DecodeBatch batch, Activations a) {
        int blockSize = shape.attention().blockSize();
        for (int sequence = 0; sequence < batch.size(); sequence++) {
            long at = (long) sequence * key.length * Float.BYTES;
            MemorySegment.copy(a.keys(), JAVA_FLOAT, at, key, 0, key.length);
            MemorySegment.copy(a.values(), JAVA_FLOAT, at, value, 0, value.length);
            int position = positions[sequence];
            cache.put(batch.block(sequence, position / blockSize), position % blockSize, key, value);
        }
    }

    private Activations activations(int batch) {
        SkinnyProduct.checkBatch(batch);
        Activations known = byBatch[batch];
        if (known == null) {
            if (largest == null || largest.batch() < batch) {
                largest = Activations.allocate(shape, batch);
                Arrays.fill(byBatch, null);
            }
            known = largest.first(batch);
            byBatch[batch] = known;
        }
        return known;
    }
}
