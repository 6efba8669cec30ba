package dev.kneecap.sim.cost;

import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.catalogue.Gpu;
import dev.kneecap.sim.catalogue.Model;

/**
 * Step time from data-sheet figures. Each kind of kernel takes the longer of its memory traffic and its arithmetic, at
 * a share of the peak that such kernels reach; the kernels run one after another.
 */
public final class Roofline implements StepCost {
    private static final double BANDWIDTH_SHARE = 0.85;
    private static final double PRODUCT_FLOPS_SHARE = 0.68;
    private static final double ATTENTION_FLOPS_SHARE = 0.55;
    private static final double LINK_SHARE = 0.7;
    /** A layer is about ten kernels, none of which takes under a few microseconds. */
    private static final double LAYER_SECONDS = 30e-6;

    private static final double ALL_REDUCE_SECONDS = 6e-6;
    /** Scheduling, sampling and handing out tokens. */
    private static final double ENGINE_SECONDS_PER_STEP = 400e-6;

    private static final double ENGINE_SECONDS_PER_SEQUENCE = 10e-6;

    private final double fixedSeconds;
    private final double weightReadSeconds;
    private final double productSecondsPerToken;
    private final double headReadSeconds;
    private final double headSecondsPerToken;
    private final double trafficSecondsPerToken;
    private final double secondsPerPair;
    private final double secondsPerContextToken;

    public Roofline(Placement placement) {
        Model model = placement.model();
        Gpu gpu = placement.gpu();
        int tp = placement.tp();
        double bytesPerSecond = gpu.memoryGbPerS() * 1e9 * BANDWIDTH_SHARE;
        double bf16Flops = gpu.bf16Tflops() * 1e12;
        double weightFlops = placement.dtype() == Dtype.FP8 ? gpu.fp8Tflops() * 1e12 : bf16Flops;
        double allReduces = tp > 1 ? 2.0 * model.layers() : 0;
        double ringBytesPerToken = 2.0 * (tp - 1) / tp * model.hiddenSize() * Placement.VALUE_BYTES;

        fixedSeconds = ENGINE_SECONDS_PER_STEP + model.layers() * LAYER_SECONDS + allReduces * ALL_REDUCE_SECONDS;
        weightReadSeconds = placement.layerWeightBytes() / bytesPerSecond;
        productSecondsPerToken = 2 * model.layerParameters() / tp / (weightFlops * PRODUCT_FLOPS_SHARE);
        headReadSeconds = model.headParameters() * Placement.VALUE_BYTES / tp / bytesPerSecond;
        headSecondsPerToken = 2 * model.headParameters() / tp / (bf16Flops * PRODUCT_FLOPS_SHARE);
        trafficSecondsPerToken = model.layers() * placement.activationBytesPerToken() / bytesPerSecond
                + allReduces * ringBytesPerToken / (gpu.linkGbPerS() * 1e9 * LINK_SHARE);
        secondsPerPair =
                4.0 * model.layers() * model.heads() * model.headSize() / tp / (bf16Flops * ATTENTION_FLOPS_SHARE);
        secondsPerContextToken = Math.max(placement.kvBytesPerToken() / bytesPerSecond, secondsPerPair);
    }

    @Override
    public double seconds(Step step) {
        int tokens = step.decodes() + step.prefillTokens();
        int sampled = step.decodes() + step.prefillsCompleted();
        return fixedSeconds
                + Math.max(weightReadSeconds, tokens * productSecondsPerToken)
                + Math.max(headReadSeconds, sampled * headSecondsPerToken)
                + tokens * trafficSecondsPerToken
                + sampled * ENGINE_SECONDS_PER_SEQUENCE
                + step.prefillPairs() * secondsPerPair
                + (double) step.decodeContextTokens() * secondsPerContextToken;
    }

    @Override
    public double secondsPerContextToken(int decodes) {
        return secondsPerContextToken;
    }
}
