package dev.kneecap.kernels.cuda;

import dev.kneecap.kernels.attention.AttentionShape;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import dev.kneecap.kernels.layer.LayerShape;

/**
 * A Llama decoder layer's step, in nine launches. It holds the activations, and serves every layer of a model in turn.
 * {@link CudaDevice#capture} makes a step, or a model's worth of them, into one graph.
 */
public final class GpuLayer {
    private final GpuRmsNorm norm;
    private final GpuProduct qkvProduct;
    private final GpuRope rope;
    private final GpuAttention attention;
    private final GpuProduct outputProduct;
    private final GpuProduct gateAndUpProduct;
    private final GpuSwiGlu swiGlu;
    private final GpuProduct downProduct;

    private final DeviceBuffer normed;
    private final DeviceBuffer qkv;
    private final DeviceBuffer heads;
    private final DeviceBuffer hidden;
    private final DeviceBuffer gateAndUp;
    private final DeviceBuffer gated;

    public GpuLayer(CudaDevice gpu, LayerShape shape, GpuBatch batch) {
        AttentionShape attentionShape = shape.attention();
        if (!attentionShape.equals(batch.shape)) {
            throw new IllegalArgumentException("the batch is for " + batch.shape + ", not " + attentionShape);
        }
        int rows = batch.size;
        checkShape(shape, rows);
        int width = shape.hiddenSize();
        int ffn = shape.feedForwardSize();
        norm = new GpuRmsNorm(gpu, width, rows, shape.normEpsilon());
        qkvProduct = new GpuProduct(gpu, GpuRope.width(attentionShape), width, rows);
        rope = new GpuRope(gpu, batch, shape.ropeBase());
        attention = new GpuAttention(gpu, batch);
        outputProduct = new GpuProduct(gpu, width, attentionShape.queryFloats(), rows);
        gateAndUpProduct = new GpuProduct(gpu, 2 * ffn, width, rows);
        swiGlu = new GpuSwiGlu(gpu, ffn, rows);
        downProduct = new GpuProduct(gpu, width, ffn, rows);
        normed = Halves.allocate(gpu, rows, width);
        qkv = Halves.allocate(gpu, rows, GpuRope.width(attentionShape));
        heads = Halves.allocate(gpu, rows, attentionShape.queryFloats());
        hidden = Halves.allocate(gpu, rows, width);
        gateAndUp = Halves.allocate(gpu, rows, 2 * ffn);
        gated = Halves.allocate(gpu, rows, ffn);
    }

    public static void checkShape(LayerShape shape, int batch) {
        GpuKvCache.checkShape(shape.attention());
        GpuRmsNorm.checkShape(shape.hiddenSize(), batch);
        GpuProduct.checkShape(shape.hiddenSize(), shape.feedForwardSize(), batch);
        GpuProduct.checkShape(2 * shape.feedForwardSize(), shape.hiddenSize(), batch);
    }

    /**
     * Each sequence's length counts its new token, whose key and value go into its last slot.
     *
     * @param input {@code [sequences][hiddenSize]}
     * @param output the same shape; it may be the input
     */
    public void step(GpuLayerWeights weights, GpuKvCache cache, DeviceBuffer input, DeviceBuffer output) {
        output.halves("the output", hidden.bytes() / Short.BYTES);
        norm.apply(weights.attentionNorm(), input, normed);
        qkvProduct.multiply(weights.qkv(), normed, DeviceBuffer.NONE, qkv);
        rope.apply(qkv, heads, cache);
        attention.attend(cache, heads, heads);
        outputProduct.multiply(weights.output(), heads, DeviceBuffer.NONE, hidden);
        norm.addAndApply(weights.feedForwardNorm(), hidden, input, hidden, normed);
        gateAndUpProduct.multiply(weights.gateAndUp(), normed, DeviceBuffer.NONE, gateAndUp);
        swiGlu.apply(gateAndUp, gated);
        downProduct.multiply(weights.down(), gated, hidden, output);
    }
}
