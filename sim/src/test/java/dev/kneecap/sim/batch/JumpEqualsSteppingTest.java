package dev.kneecap.sim.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.clock.Simulation;
import dev.kneecap.sim.cost.LayerTable;
import dev.kneecap.sim.cost.MeasuredCost;
import dev.kneecap.sim.cost.StepCost;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

class JumpEqualsSteppingTest {
    private static final List<StepCost> COSTS = List.of(
            Deployment.of("llama-3.1-8b", "l40s").cost(),
            new MeasuredCost(
                    Catalogue.model("llama-3.1-8b"),
                    new LayerTable(List.of(
                            new LayerTable.Timing(2, 100, 7e-4),
                            new LayerTable.Timing(8, 100, 8e-4),
                            new LayerTable.Timing(8, 900, 9e-4),
                            new LayerTable.Timing(24, 100, 1e-3))),
                    ""));

    @Property(seed = "7", tries = 300)
    void sameTimingsAndPreemptionsOnRandomServers(@ForAll long seed) {
        var random = new SplittableRandom(seed);
        int maxTokens = random.nextInt(2, 300);
        int blockSize = List.of(1, 3, 16, 16, 64).get(random.nextInt(5));
        boolean chunked = random.nextInt(5) > 0;
        var config = new SchedulerConfig(
                random.nextInt(1, 40),
                chunked ? random.nextInt(1, 600) : 2 * maxTokens + random.nextInt(100),
                blockSize,
                2 + (int) (maxTokens * random.nextDouble(1.2, 8) / blockSize),
                random.nextBoolean() ? 0 : random.nextDouble(0.3),
                2 * maxTokens,
                chunked);
        var lengths = new Spread(0, 0, 1, maxTokens);
        Workload workload = SyntheticWorkload.of(lengths, random.nextInt(4) == 0 ? Spread.fixed(maxTokens) : lengths);
        Load load = List.of(
                        Load.Rate.poisson(random.nextDouble(0.2, 8)),
                        new Load.Concurrent(random.nextInt(1, 50)),
                        new Load.Burst(60))
                .get(random.nextInt(3));
        Rule size = random.nextBoolean() ? new Rule.MaxRequests(60) : new Rule.MaxDuration(random.nextDouble(5, 40));
        var plan = new PointPlan(
                0,
                load,
                List.of(Constraint.of(size)),
                new Timing(0, Phase.of(0.2), Phase.of(0.1)),
                seed,
                1_000_000,
                Objectives.NONE,
                null);

        StepCost cost = COSTS.get(random.nextInt(COSTS.size()));
        var servers = new ArrayList<BatchedServer>();
        Measurement jumped = Simulation.run(
                plan,
                workload.requests(seed),
                replies -> {
                    servers.add(new BatchedServer(config, cost, replies));
                    return servers.getFirst();
                },
                Watcher.NONE);
        Measurement stepped = Simulation.run(
                plan, workload.requests(seed), replies -> new SteppingServer(config, cost, replies), Watcher.NONE);

        assertThat(byId(jumped))
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> a.equals(b) || Math.abs(a - b) < 1e-8, Double.class)
                .isEqualTo(byId(stepped));
        assertThat(jumped.server().preemptions()).isEqualTo(stepped.server().preemptions());
        assertThat(jumped.server().recomputedTokens())
                .isEqualTo(stepped.server().recomputedTokens());
        assertThat(jumped.metrics().throughput()).isCloseTo(stepped.metrics().throughput(), within(1e-6));
        assertThat(servers.getFirst().state().usedBlocks())
                .as("blocks still held at the end")
                .isZero();
        assertThat(jumped.server().kvUsage().max()).isLessThanOrEqualTo(1);
        assertThat(jumped.server().running().max()).isLessThanOrEqualTo(config.maxNumSeqs());
        // The tokens that the client counted in the window are those that the server made in it.
        assertThat(jumped.metrics().throughput() * (jumped.windowEndSeconds() - jumped.windowStartSeconds()))
                .isCloseTo((double) jumped.server().generatedTokens(), within(1e-6));

        Statistics.label("preempted")
                .collect(jumped.server().preemptions() > 0)
                .coverage(seen -> seen.check(true).percentage(share -> share > 25));
    }

    private static List<RequestRecord> byId(Measurement point) {
        return point.samples().stream()
                .sorted(Comparator.comparingInt(RequestRecord::id))
                .toList();
    }
}
