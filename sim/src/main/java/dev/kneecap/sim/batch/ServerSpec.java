package dev.kneecap.sim.batch;

import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.catalogue.Engine;
import dev.kneecap.sim.catalogue.Gpu;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.cost.Placement;
import dev.kneecap.sim.cost.Roofline;
import dev.kneecap.sim.cost.StepCost;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import dev.kneecap.sim.prefix.PrefixCaching;
import org.jspecify.annotations.Nullable;

/** A server as its operator describes it. Everything else about it follows from the catalogue and the terms. */
public record ServerSpec(
        Placement placement, Engine engine, Batching batching, KvPool pool, Replicas replicas, Terms terms) {

    public record Batching(int maxNumSeqs, int maxNumBatchedTokens, boolean chunkedPrefill, int maxModelLen) {}

    /** With no number of blocks, it takes what memory leaves. */
    public record KvPool(
            int blockSize,
            double memoryUtilization,
            @Nullable Integer blocks,
            double watermark,
            PrefixCaching caching) {
        public static final KvPool DEFAULT = new KvPool(
                Deployment.DEFAULT_BLOCK_SIZE, Deployment.DEFAULT_MEMORY_UTILIZATION, null, 0, PrefixCaching.AUTO);
    }

    /** A catalogue model on one catalogue GPU, with vLLM's defaults. */
    public static ServerSpec of(String modelName, String gpuName) {
        Model model = Catalogue.model(modelName);
        Gpu gpu = Catalogue.gpu(gpuName);
        return new ServerSpec(
                new Placement(model, gpu, 1, model.dtype(), Dtype.BF16),
                Catalogue.engine("vllm"),
                new Batching(gpu.maxNumSeqs(), gpu.maxNumBatchedTokens(), true, model.maxContextTokens()),
                KvPool.DEFAULT,
                Replicas.ONE,
                Terms.USUAL);
    }

    public ServerSpec with(Terms newTerms) {
        return new ServerSpec(placement, engine, batching, pool, replicas, newTerms);
    }

    public ServerSpec withLimits(int maxNumSeqs, int maxNumBatchedTokens) {
        var limited = new Batching(maxNumSeqs, maxNumBatchedTokens, batching.chunkedPrefill(), batching.maxModelLen());
        return new ServerSpec(placement, engine, limited, pool, replicas, terms);
    }

    public ServerSpec withReplicas(int count) {
        return new ServerSpec(placement, engine, batching, pool, new Replicas(count, replicas.routing()), terms);
    }

    /** On other hardware, where what is known of the pool's size no longer holds. */
    public ServerSpec on(Placement other) {
        var unsized = new KvPool(pool.blockSize(), pool.memoryUtilization(), null, pool.watermark(), pool.caching());
        return other.equals(placement)
                ? this
                : new ServerSpec(other, engine, batching, unsized, replicas, terms.without(Term.KV_POOL));
    }

    public Roofline roofline() {
        return new Roofline(placement, engine, terms);
    }

    public Deployment deployment() {
        return deployment(roofline());
    }

    /** With a step cost from elsewhere. */
    public Deployment deployment(StepCost cost) {
        var scheduler = new SchedulerConfig(
                batching.maxNumSeqs(),
                batching.maxNumBatchedTokens(),
                pool.blockSize(),
                kvBlocks(),
                pool.watermark(),
                batching.maxModelLen(),
                batching.chunkedPrefill(),
                placement.model().window());
        var frontEnd = new FrontEnd(
                terms.get(Term.REQUEST_MS) / 1e3, terms.get(Term.LAG_STEPS), terms.get(Term.RUNNING_MS) / 1e3);
        return new Deployment(placement.model().name(), scheduler, cost, frontEnd, pool.caching(), replicas);
    }

    private int kvBlocks() {
        if (pool.blocks() != null) {
            return pool.blocks();
        }
        int fitting = placement.kvBlocks(
                pool.memoryUtilization(), pool.blockSize(), batching.maxNumSeqs(), batching.maxNumBatchedTokens());
        return Math.max(2, (int) (fitting * terms.get(Term.KV_POOL)));
    }
}
