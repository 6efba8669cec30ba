package dev.kneecap.sim.cost;

import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.catalogue.Engine;
import dev.kneecap.sim.catalogue.Experts;
import dev.kneecap.sim.catalogue.Gpu;
import dev.kneecap.sim.catalogue.Model;

/**
 * Step time from data-sheet figures. Each kind of kernel takes the longer of its memory traffic and its arithmetic, at
 * a share of the peak that such kernels reach; the kernels run one after another.
 */
public final class Roofline implements StepCost {
    private static final double ATTENTION_FLOPS_SHARE = 0.6;

    /** Attention over an fp8 cache reaches this share of the bandwidth that it does over bf16. */
    private static final double FP8_KV_SHARE = 0.86;

    /** An all-reduce's message passes at this share of the link, on two GPUs as on eight. */
    private static final double LINK_SHARE = 0.42;

    /** What attention takes for a sequence's KV head in a layer, however short its context. */
    private static final double KV_HEAD_SECONDS = 30e-9;

    private final Experts experts;
    private final double fixedSeconds;
    private final double sharedReadSeconds;
    private final double expertReadSeconds;
    private final double productSecondsPerToken;
    private final double headReadSeconds;
    private final double headSecondsPerToken;
    private final double trafficSecondsPerToken;
    private final double secondsPerSequence;
    private final double secondsPerPair;
    private final double secondsPerContextToken;

    public Roofline(Placement placement, Engine engine, Terms terms) {
        Model model = placement.model();
        Gpu gpu = placement.gpu();
        int tp = placement.tp();
        double step = terms.get(Term.STEP);
        double token = terms.get(Term.TOKEN);
        double bytesPerSecond = gpu.memoryGbPerS() * 1e9 * gpu.shares().bandwidth();
        double flopsPerTflops = 1e12 * engine.arithmeticShare();
        double bf16Flops = gpu.bf16Tflops() * gpu.shares().bf16() * flopsPerTflops;
        double weightFlops =
                placement.dtype() == Dtype.FP8 ? gpu.fp8Tflops() * gpu.shares().fp8() * flopsPerTflops : bf16Flops;
        double secondsPerWeight = step * placement.dtype().weightBytes() / tp / bytesPerSecond;
        double allReduces = tp > 1 ? 2.0 * model.layers() : 0;
        double pairSeconds = 4.0
                * model.layers()
                * model.heads()
                * model.headSize()
                / tp
                / (gpu.bf16Tflops() * flopsPerTflops * ATTENTION_FLOPS_SHARE);
        double kvBytesPerSecond = bytesPerSecond * (placement.kvDtype() == Dtype.FP8 ? FP8_KV_SHARE : 1);

        experts = model.experts();
        fixedSeconds = step * 1e-6 * (model.layers() * engine.layerMicros() + allReduces * engine.allReduceMicros());
        sharedReadSeconds = model.layerParameters(0) * secondsPerWeight;
        expertReadSeconds = model.layerParameters(1) * secondsPerWeight - sharedReadSeconds;
        productSecondsPerToken = token * 2 * model.layerParameters(experts.active()) / tp / weightFlops;
        headReadSeconds = step * model.headParameters() * Placement.VALUE_BYTES / tp / bytesPerSecond;
        headSecondsPerToken = token * 2 * model.headParameters() / tp / bf16Flops;
        trafficSecondsPerToken = token
                * (model.layers() * placement.activationBytesPerToken() / bytesPerSecond
                        + allReduces
                                * model.hiddenSize()
                                * Placement.VALUE_BYTES
                                / (gpu.linkGbPerS() * 1e9 * LINK_SHARE));
        secondsPerSequence = terms.get(Term.SEQUENCE)
                * (1e-6 * engine.sequenceMicros() + KV_HEAD_SECONDS * model.layers() * placement.kvHeads());
        secondsPerPair = token * pairSeconds;
        secondsPerContextToken =
                terms.get(Term.CONTEXT) * Math.max(placement.kvBytesPerToken() / kvBytesPerSecond, pairSeconds);
    }

    /** The time that a factor scales: of the least step, a token, a token of context or a sequence. */
    public double secondsOf(Term factor) {
        return switch (factor) {
            case STEP -> fixedSeconds + weightReadSeconds(1) + headReadSeconds;
            case TOKEN -> productSecondsPerToken + trafficSecondsPerToken;
            case CONTEXT -> secondsPerContextToken;
            case SEQUENCE -> secondsPerSequence;
            default -> throw new IllegalArgumentException(factor + " is no part of a step");
        };
    }

    private double weightReadSeconds(int tokens) {
        return sharedReadSeconds + experts.touchedBy(tokens) * expertReadSeconds;
    }

    @Override
    public double seconds(Step step) {
        int tokens = step.decodes() + step.prefillTokens();
        int sampled = step.decodes() + step.prefillsCompleted();
        return fixedSeconds
                + Math.max(weightReadSeconds(tokens), tokens * productSecondsPerToken)
                + Math.max(headReadSeconds, sampled * headSecondsPerToken)
                + tokens * trafficSecondsPerToken
                + sampled * secondsPerSequence
                + step.prefillPairs() * secondsPerPair
                + step.decodeContextTokens() * secondsPerContextToken;
    }

    @Override
    public double secondsPerContextToken(int decodes) {
        return secondsPerContextToken;
    }
}
