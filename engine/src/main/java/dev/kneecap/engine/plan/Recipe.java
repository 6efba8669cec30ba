package dev.kneecap.engine.plan;

import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.formats.out.ShellText;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.SchedulerConfig;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.catalogue.ModelConfig;
import dev.kneecap.sim.cost.Placement;
import dev.kneecap.sim.prefix.PrefixCaching;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** How to start an offer, for real and in the simulator. */
final class Recipe {
    private Recipe() {}

    /** For a POSIX shell. Defaults that differ between versions of vLLM are spelt out. */
    static Optional<String> vllmServe(PlanSpec spec, Offer offer) {
        ServerSpec server = spec.question().serverFor(offer.candidate());
        boolean asMeasured = spec.described().calibration() != null
                && spec.onlyCounts()
                && spec.pricePerGpuHour().isEmpty();
        if (asMeasured
                || spec.described().isStandIn()
                || !server.engine().name().equals("vllm")) {
            return Optional.empty();
        }
        Placement placement = server.placement();
        SchedulerConfig scheduler = server.deployment().scheduler();
        var words = new ArrayList<>(List.of("vllm serve", ShellText.quoted(modelId(spec))));
        BiConsumer<Boolean, String> add = (needed, option) -> words.addAll(needed ? List.of("--" + option) : List.of());
        add.accept(true, "tensor-parallel-size " + placement.tp());
        add.accept(true, "max-num-seqs " + scheduler.maxNumSeqs());
        add.accept(true, "max-num-batched-tokens " + scheduler.maxNumBatchedTokens());
        add.accept(true, "gpu-memory-utilization " + server.pool().memoryUtilization());
        // vLLM does not start unless its pool can hold a request of the greatest length; a tenth is left for our error.
        long fits = Math.min(scheduler.maxModelLen(), 9L * scheduler.usableBlocks() / 10 * scheduler.blockSize());
        add.accept(fits != placement.model().maxContextTokens(), "max-model-len " + fits);
        add.accept(placement.dtype() == Dtype.FP8 && placement.model().dtype() != Dtype.FP8, "quantization fp8");
        add.accept(placement.dtype() == Dtype.FP16, "dtype float16");
        add.accept(placement.kvDtype() == Dtype.FP8, "kv-cache-dtype fp8");
        add.accept(scheduler.blockSize() != Deployment.DEFAULT_BLOCK_SIZE, "block-size " + scheduler.blockSize());
        add.accept(!scheduler.chunkedPrefill(), "no-enable-chunked-prefill");
        add.accept(server.pool().caching() == PrefixCaching.OFF, "no-enable-prefix-caching");
        return Optional.of(String.join(" ", words));
    }

    /** As the user named it, if that says where it is; else the catalogue's repository. */
    private static String modelId(PlanSpec spec) {
        ModelConfig model = spec.described().model();
        String given = spec.backendKeys().path("model").asString("").replaceFirst("/config\\.json$", "");
        return given.contains("/") ? given : model.json().path("_name_or_path").asString(model.name());
    }

    static Optional<String> backend(PlanSpec spec, Offer offer) {
        if (spec.fitted()) {
            return Optional.empty();
        }
        Candidate candidate = offer.candidate();
        ObjectNode keys = JsonValues.object().put("kind", "sim").setAll(spec.backendKeys());
        if (spec.question().serverFor(candidate).pool().blocks() == null) {
            keys.remove("kv_blocks");
        }
        if (!spec.described().isStandIn()) {
            keys.put("gpu", candidate.gpu()).put("tp", candidate.tp());
        }
        keys.put("max_num_seqs", candidate.maxNumSeqs())
                .put("max_num_batched_tokens", candidate.maxNumBatchedTokens())
                .put("replicas", offer.replicas());
        boolean plain = keys.valueStream().allMatch(value -> value.asString("").matches("[\\w./@+-]+"));
        return Optional.of(
                plain
                        ? keys.properties().stream()
                                .map(key -> key.getKey() + "=" + key.getValue().asString())
                                .collect(Collectors.joining(","))
                        : keys.toString());
    }
}
