package dev.kneecap.sim.cost;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.catalogue.Experts;
import dev.kneecap.sim.catalogue.Gpu;
import dev.kneecap.sim.catalogue.Model;

/** A model, split by tensor parallelism over {@code tp} GPUs. Sizes are for one of those GPUs. */
public record Placement(Model model, Gpu gpu, int tp, Dtype dtype, Dtype kvDtype) {
    static final int VALUE_BYTES = 2;

    private static final double BYTES_PER_GIB = 1 << 30;
    /** The sampler sorts a copy of the logits in 32-bit floats with 64-bit indexes, and keeps several temporaries. */
    private static final int SAMPLER_BYTES_PER_LOGIT = 36;

    private static final double RUNTIME_BYTES = 1e8;

    public Placement {
        BadInputException.require(
                model.heads() % tp == 0 && (model.kvHeads() % tp == 0 || tp % model.kvHeads() == 0),
                "tp=%d does not divide the %d heads and %d KV heads of %s"
                        .formatted(tp, model.heads(), model.kvHeads(), model.name()));
    }

    double layerWeightBytes() {
        return model.layerParameters() * dtype.weightBytes() / tp;
    }

    /** With more GPUs than KV heads, each keeps a copy of one. */
    int kvHeads() {
        return Math.max(1, model.kvHeads() / tp);
    }

    public double kvBytesPerToken() {
        return 2.0 * kvHeads() * model.headSize() * kvDtype.weightBytes() * model.layers();
    }

    /** Such as {@code qwen3-32b (fp8) on 2 x h100}. */
    public String description() {
        return "%s (%s%s) on %d x %s"
                .formatted(model.name(), dtype.key(), kvDtype == Dtype.FP8 ? ", fp8 KV cache" : "", tp, gpu.name());
    }

    /** What one layer reads and writes for a token, apart from weights and the KV cache. */
    double activationBytesPerToken() {
        Experts experts = model.experts();
        double feedForward = model.feedForwardSize() + (double) experts.active() * experts.size();
        return VALUE_BYTES * ((8.0 + 2 * experts.active()) * model.hiddenSize() + 3 * feedForward / tp);
    }

    /** The blocks that fit beside the weights and the peak of the largest step, as vLLM sizes its pool. */
    public int kvBlocks(double memoryUtilization, int blockSize, int maxNumSeqs, int maxNumBatchedTokens) {
        double weights = layerWeightBytes() + model.embeddingParameters() * VALUE_BYTES / tp;
        double peak = Math.max(
                maxNumBatchedTokens * activationBytesPerToken(),
                (double) Math.min(maxNumSeqs, maxNumBatchedTokens) * model.vocabularySize() * SAMPLER_BYTES_PER_LOGIT);
        double usable = gpu.memoryGib() * BYTES_PER_GIB * memoryUtilization;
        double blocks = (usable - weights - peak - RUNTIME_BYTES) / (blockSize * kvBytesPerToken());
        BadInputException.require(
                blocks >= 2,
                "%s does not fit on %d x %s: its weights take %.1f GiB and a step %.1f GiB of the %.1f GiB that each may use; raise tp, or use dtype=fp8"
                        .formatted(
                                model.name(),
                                tp,
                                gpu.name(),
                                weights / BYTES_PER_GIB,
                                peak / BYTES_PER_GIB,
                                usable / BYTES_PER_GIB));
        return (int) blocks;
    }
}
