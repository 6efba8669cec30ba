package dev.kneecap.engine.spec;

import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.Replicas;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.catalogue.Gpu;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.cost.Placement;
import dev.kneecap.sim.cost.Terms;
import dev.kneecap.sim.prefix.PrefixCaching;
import java.util.Optional;

/** Reads the keys that describe a simulated server. */
final class ServerOptions {
    private ServerOptions() {}

    static ServerSpec read(Fields fields, Model model) {
        Gpu gpu = Catalogue.gpu(fields.text("gpu").orElse("h100"));
        var placement = new Placement(
                model,
                gpu,
                fields.count("tp", Range.whole(1, 64)).orElse(1),
                dtype(fields, "dtype").orElse(model.dtype()),
                dtype(fields, "kv_cache_dtype").filter(Dtype.FP8::equals).orElse(Dtype.BF16));
        int maxModelLen = fields.count("max_model_len", Range.TOKENS).orElse(model.maxContextTokens());
        boolean chunked = fields.flag("enable_chunked_prefill", true);
        var batching = new ServerSpec.Batching(
                fields.count("max_num_seqs", Range.STREAMS).orElse(gpu.maxNumSeqs()),
                fields.count("max_num_batched_tokens", Range.TOKENS)
                        .orElse(Math.max(gpu.maxNumBatchedTokens(), chunked ? 0 : maxModelLen)),
                chunked,
                maxModelLen);
        var pool = new ServerSpec.KvPool(
                fields.count("block_size", Range.whole(1, 4096)).orElse(Deployment.DEFAULT_BLOCK_SIZE),
                fields.number("gpu_memory_utilization", Range.FRACTION_ABOVE_ZERO)
                        .orElse(Deployment.DEFAULT_MEMORY_UTILIZATION),
                fields.count("kv_blocks", Range.whole(2, 1_000_000_000)).orElse(null),
                fields.number("watermark", Range.FRACTION_BELOW_ONE).orElse(0.0),
                caching(fields));
        var replicas = new Replicas(
                fields.count("replicas", Range.whole(1, Replicas.MAX)).orElse(1),
                fields.choice("routing", Replicas.ONE.routing()));
        return new ServerSpec(
                placement,
                Catalogue.engine(fields.text("engine").orElse("vllm")),
                batching,
                pool,
                replicas,
                fields.flag("front_end", true) ? Terms.USUAL : Terms.NONE);
    }

    private static Optional<Dtype> dtype(Fields fields, String key) {
        return fields.text(key).filter(name -> !name.equals("auto")).map(Dtype::parse);
    }

    private static PrefixCaching caching(Fields fields) {
        if (!fields.has("enable_prefix_caching")) {
            return PrefixCaching.AUTO;
        }
        return fields.flag("enable_prefix_caching", true) ? PrefixCaching.ON : PrefixCaching.OFF;
    }
}
