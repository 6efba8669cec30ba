package dev.kneecap.jmh.simulator;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.sim.batch.Deployment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Simulated requests a second for Llama 3.1 8B on an H100, with Poisson arrivals at 95% of what it can serve. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Fork(value = 2, jvmArgsAppend = "-XX:+UseSerialGC")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
public class BatchedServerBenchmark {
    private static final int REQUESTS = 100_000;

    public enum Scenario {
        USUAL(1000, 0),
        TEN_TIMES_THE_OUTPUT(10_000, 0),
        /** A pool of some twenty requests, kept full. */
        HEAVY_PREEMPTION(1000, 2000);

        private final int outputTokens;
        private final int kvBlocks;

        Scenario(int outputTokens, int kvBlocks) {
            this.outputTokens = outputTokens;
            this.kvBlocks = kvBlocks;
        }
    }

    @Param
    public Scenario scenario = Scenario.USUAL;

    @SuppressWarnings("NullAway.Init")
    private Target server;

    @SuppressWarnings("NullAway.Init")
    private PointPlan plan;

    @Setup
    public void findTheRate() {
        boolean tight = scenario.kvBlocks > 0;
        Deployment deployment = SimBackend.parse(
                        "kind=sim,model=llama-3.1-8b,gpu=h100" + (tight ? ",kv_blocks=" + scenario.kvBlocks : ""))
                .deployment();
        server = deployment.target(
                SyntheticWorkload.of(
                        Spread.of(1000, 200, null, null, 1),
                        Spread.of(scenario.outputTokens, scenario.outputTokens / 5.0, null, null, 1)),
                Watcher.NONE);
        double peakRate = server.measure(PointPlan.of(new Load.Throughput(2048)))
                .metrics()
                .servedRate();
        plan = PointPlan.of(Load.Rate.poisson((tight ? 1.05 : 0.95) * peakRate), new Rule.MaxRequests(REQUESTS));
    }

    @Benchmark
    @OperationsPerInvocation(REQUESTS)
    public Object requests() {
        return server.measure(plan);
    }
}
