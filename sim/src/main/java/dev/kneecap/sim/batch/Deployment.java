package dev.kneecap.sim.batch;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.clock.Simulation;
import dev.kneecap.sim.cost.StepCost;
import dev.kneecap.sim.prefix.PrefixCaching;
import dev.kneecap.sim.prefix.PromptPaths;
import java.util.function.Supplier;

/** A server as the simulator needs it: how it schedules, what a step costs, and how many of it there are. */
public record Deployment(
        String modelName,
        SchedulerConfig scheduler,
        StepCost cost,
        FrontEnd frontEnd,
        PrefixCaching caching,
        Replicas replicas) {
    public static final int DEFAULT_BLOCK_SIZE = 16;
    public static final double DEFAULT_MEMORY_UTILIZATION = 0.9;

    private static final int MIN_DEFAULT_REQUESTS = 10_000;

    /** A stable server holds no more than its batch, so this many batches last many times a request's life. */
    private static final int DEFAULT_BATCHES = 20;

    public Deployment {
        if (scheduler.window().windowedGroups() > 0) {
            BadInputException.require(
                    caching != PrefixCaching.ON, "a prefix cache is not modelled for a model with a sliding window");
            caching = PrefixCaching.OFF;
        }
    }

    /** One server with nothing in front of it. */
    public Deployment(String modelName, SchedulerConfig scheduler, StepCost cost) {
        this(modelName, scheduler, cost, FrontEnd.NONE, PrefixCaching.AUTO, Replicas.ONE);
    }

    /** A catalogue model on one catalogue GPU, with vLLM's defaults. */
    public static Deployment of(String modelName, String gpuName) {
        return ServerSpec.of(modelName, gpuName).deployment();
    }

    /** This server under a workload, in simulated time. */
    public Target target(Workload workload, Watcher watcher) {
        int defaultRequests = Math.clamp(
                (long) DEFAULT_BATCHES * scheduler.maxNumSeqs() * replicas.count(), MIN_DEFAULT_REQUESTS, 1_000_000);
        return plan -> {
            var requests = new PromptPaths(workload, plan.seed(), caching);
            return Simulation.run(
                    Simulation.sized(plan, defaultRequests), requests, replies -> server(requests, replies), watcher);
        };
    }

    SimulatedServer server(PromptPaths paths, Replies replies) {
        Supplier<BatchedServer> replica = () -> new BatchedServer(this, paths::take, replies);
        return replicas.count() == 1 ? replica.get() : new Fleet(replicas, paths, replica);
    }

    /** For a caller that has its own clock, and gives lengths alone. */
    public BatchedServer loneServer(Replies replies) {
        BadInputException.require(
                replicas.count() == 1 && caching != PrefixCaching.ON,
                "replicas and enable_prefix_caching apply in simulated time only; a server in real time is one replica with no prefix cache");
        return new BatchedServer(this, _ -> null, replies);
    }
}
