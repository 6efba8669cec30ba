package dev.kneecap.sim.batch;

import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.catalogue.Gpu;
import dev.kneecap.sim.catalogue.Model;
import dev.kneecap.sim.clock.Simulation;
import dev.kneecap.sim.cost.Placement;
import dev.kneecap.sim.cost.Roofline;
import dev.kneecap.sim.cost.StepCost;

/** A server as the simulator needs it: how it schedules, and what a step costs. */
public record Deployment(String modelName, SchedulerConfig scheduler, StepCost cost) {
    public static final int DEFAULT_BLOCK_SIZE = 16;
    public static final double DEFAULT_MEMORY_UTILIZATION = 0.9;

    private static final int MIN_DEFAULT_REQUESTS = 10_000;
    /** A stable server holds no more than its batch, so this many batches last many times a request's life. */
    private static final int DEFAULT_BATCHES = 20;

    /** A catalogue model on one catalogue GPU, with vLLM's defaults. */
    public static Deployment of(String modelName, String gpuName) {
        Model model = Catalogue.model(modelName);
        Gpu gpu = Catalogue.gpu(gpuName);
        var placement = new Placement(model, gpu, 1, model.dtype());
        int blocks = placement.kvBlocks(
                DEFAULT_MEMORY_UTILIZATION, DEFAULT_BLOCK_SIZE, gpu.maxNumSeqs(), gpu.maxNumBatchedTokens());
        var scheduler = new SchedulerConfig(
                gpu.maxNumSeqs(),
                gpu.maxNumBatchedTokens(),
                DEFAULT_BLOCK_SIZE,
                blocks,
                0,
                model.maxContextTokens(),
                true);
        return new Deployment(model.name(), scheduler, new Roofline(placement));
    }

    /** This server under a workload, in simulated time. */
    public Target target(Workload workload, Watcher watcher) {
        int defaultRequests =
                Math.clamp((long) DEFAULT_BATCHES * scheduler.maxNumSeqs(), MIN_DEFAULT_REQUESTS, 1_000_000);
        return plan -> Simulation.run(
                Simulation.sized(plan, defaultRequests),
                workload.requests(plan.seed()),
                replies -> new BatchedServer(scheduler, cost, replies),
                watcher);
    }
}
