package dev.kneecap.engine.spec;

import dev.kneecap.engine.kernel.KernelCosts;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.SchedulerConfig;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.catalogue.Gpu;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.cost.MeasuredCost;
import dev.kneecap.sim.cost.Placement;
import dev.kneecap.sim.cost.Roofline;
import dev.kneecap.sim.cost.StepCost;
import java.nio.file.Path;
import java.util.Optional;

/** A simulated vLLM server. */
public record SimBackend(Placement placement, Deployment deployment) implements Backend {
    /** Reads the value of {@code --backend}, which must be of kind {@code sim}. */
    public static SimBackend parse(String optionText) {
        return new Fields("--backend", RunOptions.parse("--backend", optionText, "kind")).read(fields -> {
            fields.only("kind", "sim");
            return read(fields);
        });
    }

    static SimBackend read(Fields fields) {
        Model model = Catalogue.model(fields.text("model").orElse("llama-3.1-8b"));
        Gpu gpu = Catalogue.gpu(fields.text("gpu").orElse("h100"));
        int tp = fields.count("tp", Range.whole(1, 64)).orElse(1);
        var placement = new Placement(
                model,
                gpu,
                tp,
                fields.text("dtype")
                        .filter(name -> !name.equals("auto"))
                        .map(Dtype::parse)
                        .orElse(model.dtype()));
        Optional<MeasuredCost> measured = fields.text("kernels").map(file -> KernelCosts.read(Path.of(file), model));
        fields.require(
                measured.isEmpty() || (tp == 1 && !fields.has("dtype")),
                "kernels= gives the step times as they were measured, so tp and dtype cannot change them");
        int maxNumSeqs = fields.count("max_num_seqs", Range.STREAMS)
                .orElse(measured.map(cost -> cost.layer().largestBatch()).orElse(gpu.maxNumSeqs()));
        int maxModelLen = fields.count("max_model_len", Range.TOKENS).orElse(model.maxContextTokens());
        boolean chunked = fields.flag("enable_chunked_prefill", true);
        int batchedTokens = fields.count("max_num_batched_tokens", Range.TOKENS)
                .orElse(Math.max(gpu.maxNumBatchedTokens(), chunked ? 0 : maxModelLen));
        int blockSize = fields.count("block_size", Range.whole(1, 4096)).orElse(Deployment.DEFAULT_BLOCK_SIZE);
        double utilization = fields.number("gpu_memory_utilization", Range.FRACTION_ABOVE_ZERO)
                .orElse(Deployment.DEFAULT_MEMORY_UTILIZATION);
        int blocks = fields.count("kv_blocks", Range.whole(2, 1_000_000_000))
                .orElseGet(() -> placement.kvBlocks(utilization, blockSize, maxNumSeqs, batchedTokens));
        double watermark = fields.number("watermark", Range.FRACTION_BELOW_ONE).orElse(0.0);
        var scheduler =
                new SchedulerConfig(maxNumSeqs, batchedTokens, blockSize, blocks, watermark, maxModelLen, chunked);
        StepCost cost = measured.isPresent() ? measured.get() : new Roofline(placement);
        return new SimBackend(placement, new Deployment(model.name(), scheduler, cost));
    }

    @Override
    public String description() {
        if (deployment.cost() instanceof MeasuredCost measured) {
            return deployment.modelName() + " at the step times of a " + measured.source();
        }
        return "%s (%s) on %d x %s"
                .formatted(
                        deployment.modelName(),
                        placement.dtype().key(),
                        placement.tp(),
                        placement.gpu().name());
    }
}
