package dev.kneecap.engine.validate;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.search.Knob;
import dev.kneecap.analysis.validation.Family;
import dev.kneecap.analysis.validation.Formulas;
import dev.kneecap.analysis.validation.KnownServer;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.clock.Simulation;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;

/** Draws a batched server and a workload at random. Its true answers come from long runs of the same simulator. */
final class SimulatedServers {
    private static final List<String> HARDWARE = List.of(
            "model=llama-3.1-8b,gpu=h100",
            "model=llama-3.1-8b,gpu=a100",
            "model=qwen2.5-14b,gpu=h200",
            "model=llama-3.1-70b,gpu=h100,tp=4");
    private static final int TRUTH_REQUESTS = 5000;
    private static final int TRUTH_ARRIVALS = 40_000;
    private static final double LENGTH_SPREAD = 0.25;

    enum Limit {
        SLOTS,
        COMPUTE,
        KV_POOL
    }

    private final Target simulator;
    private final double farStreams;
    /** Each server has its own, so that the luck of the long runs does not tilt every score the same way. */
    private final long truthSeed;

    private final RandomGenerator random;

    SimulatedServers(Limit limit, RandomGenerator random) {
        this.random = random;
        truthSeed = random.nextLong();
        double prompt = limit == Limit.COMPUTE
                ? Formulas.logUniform(random, 1500, 3000)
                : Formulas.logUniform(random, 128, 1000);
        double output =
                limit == Limit.COMPUTE ? Formulas.logUniform(random, 16, 48) : Formulas.logUniform(random, 100, 500);
        long held = Math.round(Formulas.logUniform(random, 10, 100));
        String setting = switch (limit) {
            case SLOTS -> ",max_num_seqs=" + held;
            case KV_POOL ->
                ",kv_blocks=" + Math.round((double) held * (prompt + output / 2) / Deployment.DEFAULT_BLOCK_SIZE);
            case COMPUTE -> "";
        };
        Workload workload = SyntheticWorkload.of(
                Spread.of(prompt, LENGTH_SPREAD * prompt, null, null, 1),
                Spread.of(output, LENGTH_SPREAD * output, null, null, 1));
        simulator = SimBackend.parse(HARDWARE.get(random.nextInt(HARDWARE.size())) + setting)
                .deployment()
                .target(workload, Watcher.NONE);
        farStreams = limit == Limit.COMPUTE ? 1024 : 3.0 * (double) held;
    }

    KnownServer byConcurrency() {
        return new KnownServer(
                Family.SIMULATED,
                Knob.STREAMS,
                (_, _) -> simulator,
                streams -> longRun(new Load.Concurrent((int) streams), TRUTH_REQUESTS),
                farStreams,
                Formulas.logUniform(random, 2, 6));
    }

    KnownServer byRate() {
        double peakRate = Objects.requireNonNull(
                longRun(new Load.Concurrent((int) farStreams), TRUTH_ARRIVALS).requestsPerSecond());
        return new KnownServer(
                Family.SIMULATED,
                new Knob(Arrivals.POISSON, Load.NO_CAP),
                (_, _) -> simulator,
                rate -> longRun(Load.Rate.poisson(rate), TRUTH_ARRIVALS),
                peakRate,
                1);
    }

    /** A limit some way above the unloaded latency, and below that of a server that is more than full. */
    Slo slo() {
        Latency latency = Latency.parse(
                List.of("ttft_p95", "ttft_mean", "tpot_p95", "e2e_p50").get(random.nextInt(4)));
        double idleMs = Objects.requireNonNull(
                longRun(new Load.Concurrent(1), TRUTH_REQUESTS).latenciesMs().get(latency));
        double fullMs =
                Objects.requireNonNull(longRun(new Load.Concurrent((int) Math.min(farStreams, 256)), TRUTH_REQUESTS)
                        .latenciesMs()
                        .get(latency));
        return new Slo(latency, idleMs * Math.pow(fullMs / idleMs, random.nextDouble(0.3, 0.7)));
    }

    private OperatingPoint longRun(Load load, int requests) {
        return simulator
                .measure(Simulation.sized(PointPlan.of(load), requests).withSeed(truthSeed))
                .operatingPoint();
    }
}
