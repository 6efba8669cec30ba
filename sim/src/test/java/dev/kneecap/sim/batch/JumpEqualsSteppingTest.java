package dev.kneecap.sim.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.catalogue.SlidingWindow;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.clock.Simulation;
import dev.kneecap.sim.cost.StepCost;
import dev.kneecap.sim.prefix.PrefixCaching;
import dev.kneecap.sim.prefix.PromptPaths;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

class JumpEqualsSteppingTest {
    private static final StepCost DENSE = Deployment.of("llama-3.1-8b", "l40s").cost();
    private static final StepCost MIXTURE =
            Deployment.of("qwen3-30b-a3b", "a100").cost();

    /** A server and its traffic, drawn at random. */
    private static final class Draw {
        final SplittableRandom random;
        final long seed;
        final int maxTokens;
        Workload workload;
        SlidingWindow window = SlidingWindow.NONE;
        StepCost cost = DENSE;
        FrontEnd frontEnd = FrontEnd.NONE;
        PrefixCaching caching = PrefixCaching.AUTO;
        Replicas replicas = Replicas.ONE;

        Draw(long seed) {
            this.seed = seed;
            random = new SplittableRandom(seed);
            maxTokens = random.nextInt(2, 300);
            var lengths = new Spread(0, 0, 1, maxTokens);
            workload = SyntheticWorkload.of(lengths, random.nextInt(4) == 0 ? Spread.fixed(maxTokens) : lengths);
        }

        Draw sharing() {
            var lengths = new SyntheticWorkload.Lengths(
                    new Spread(0, 0, 1, 1 + maxTokens / 4.0), new Spread(0, 0, 1, 1 + maxTokens / 3.0));
            var prefixes =
                    List.of(new SyntheticWorkload.PrefixBucket(1, random.nextInt(1, 6), random.nextInt(maxTokens)));
            switch (random.nextInt(3)) {
                case 0 ->
                    workload = new SyntheticWorkload(
                            lengths, lengths, random.nextInt(1, 4), new Spread(0, 0, 0, 3), prefixes);
                case 1 -> workload = hashedTrace(random.nextInt(1, 80));
                default -> caching = PrefixCaching.ON;
            }
            return this;
        }

        private Trace hashedTrace(int blockTokens) {
            return new Trace(Stream.generate(() -> {
                        int prompt = random.nextInt(1, maxTokens);
                        List<Long> ids = random.longs(Math.ceilDiv(prompt, blockTokens), 0, 2)
                                .boxed()
                                .toList();
                        return new Request(
                                prompt,
                                random.nextInt(1, maxTokens),
                                0,
                                new Content.HashedBlocks(ids, blockTokens),
                                null);
                    })
                    .limit(40)
                    .toList());
        }

        Draw delayed() {
            frontEnd = new FrontEnd(random.nextDouble(0.05), random.nextDouble(3), random.nextDouble(0.01));
            return this;
        }

        Deployment deployment() {
            int blockSize = List.of(1, 3, 16, 16, 64).get(random.nextInt(5));
            boolean chunked = random.nextInt(5) > 0;
            var config = new SchedulerConfig(
                    random.nextInt(1, 40),
                    chunked ? random.nextInt(1, 600) : 2 * maxTokens + random.nextInt(100),
                    blockSize,
                    2 + (int) (maxTokens * random.nextDouble(1.2, 8) / blockSize),
                    random.nextBoolean() ? 0 : random.nextDouble(0.3),
                    2 * maxTokens,
                    chunked,
                    window);
            return new Deployment("m", config, cost, frontEnd, caching, replicas);
        }

        PointPlan plan() {
            Load load = List.of(
                            Load.Rate.poisson(random.nextDouble(0.2, 8)),
                            new Load.Concurrent(random.nextInt(1, 50)),
                            new Load.Burst(60))
                    .get(random.nextInt(3));
            Rule size =
                    random.nextBoolean() ? new Rule.MaxRequests(60) : new Rule.MaxDuration(random.nextDouble(5, 40));
            return new PointPlan(
                    0,
                    load,
                    List.of(Constraint.of(size)),
                    new Timing(0, Phase.of(0.2), Phase.of(0.1)),
                    seed,
                    1_000_000,
                    Objectives.NONE,
                    null);
        }
    }

    @Property(seed = "7", tries = 200)
    void onOneDenseServer(@ForAll long seed) {
        covers("preempted", compare(new Draw(seed)).preemptions() > 0, 25);
    }

    @Property(seed = "8", tries = 120)
    void withAPrefixCache(@ForAll long seed) {
        ServerStats stats = compare(new Draw(seed).sharing());
        covers("found a prefix", stats.cachedTokens() > 0, 25);
        covers("preempted", stats.preemptions() > 0, 15);
    }

    @Property(seed = "9", tries = 100)
    void withASlidingWindow(@ForAll long seed) {
        var draw = new Draw(seed);
        draw.window = new SlidingWindow(
                draw.random.nextInt(1, 2 * draw.maxTokens), draw.random.nextInt(1, 6), draw.random.nextInt(2));
        covers("preempted", compare(draw).preemptions() > 0, 10);
    }

    @Property(seed = "10", tries = 60)
    void withExpertsAndAFrontEnd(@ForAll long seed) {
        var draw = new Draw(seed).delayed();
        draw.cost = MIXTURE;
        covers("preempted", compare(draw).preemptions() > 0, 10);
    }

    /** The front end keeps the replicas' steps from ending at one instant, where rounding would decide their order. */
    @Property(seed = "11", tries = 100)
    void withReplicas(@ForAll long seed, @ForAll Replicas.Routing routing) {
        var draw = new Draw(seed).sharing().delayed();
        draw.replicas = new Replicas(draw.random.nextInt(2, 6), routing);
        covers("found a prefix", compare(draw).cachedTokens() > 0, 25);
    }

    private static void covers(String label, boolean happened, int percent) {
        Statistics.label(label)
                .collect(happened)
                .coverage(seen -> seen.check(true).percentage(share -> share > percent));
    }

    private static ServerStats compare(Draw draw) {
        Deployment deployment = draw.deployment();
        PointPlan plan = draw.plan();
        var servers = new ArrayList<SimulatedServer>();
        var requests = new PromptPaths(draw.workload, draw.seed, deployment.caching());
        Measurement jumped = Simulation.run(
                plan,
                requests,
                replies -> {
                    servers.add(deployment.server(requests, replies));
                    return servers.getFirst();
                },
                Watcher.NONE);
        var again = new PromptPaths(draw.workload, draw.seed, deployment.caching());
        Measurement stepped =
                Simulation.run(plan, again, replies -> new SteppingFleet(deployment, again, replies), Watcher.NONE);

        assertThat(byId(jumped))
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> a.equals(b) || Math.abs(a - b) < 1e-8, Double.class)
                .isEqualTo(byId(stepped));
        assertThat(jumped.server().preemptions()).isEqualTo(stepped.server().preemptions());
        assertThat(jumped.server().recomputedTokens())
                .isEqualTo(stepped.server().recomputedTokens());
        assertThat(jumped.server().cachedTokens()).isEqualTo(stepped.server().cachedTokens());
        assertThat(jumped.metrics().throughput()).isCloseTo(stepped.metrics().throughput(), within(1e-6));
        if (servers.getFirst() instanceof BatchedServer server) {
            assertThat(server.state().usedBlocks())
                    .as("blocks still held at the end")
                    .isZero();
        }
        assertThat(jumped.server().kvUsage().max()).isLessThanOrEqualTo(1);
        assertThat(jumped.server().running().max())
                .isLessThanOrEqualTo(deployment.scheduler().maxNumSeqs());
        // The tokens that the client counted in the window are those that the server made in it.
        assertThat(jumped.metrics().throughput() * (jumped.windowEndSeconds() - jumped.windowStartSeconds()))
                .isCloseTo((double) jumped.server().generatedTokens(), within(1e-6));
        return jumped.server();
    }

    private static List<RequestRecord> byId(Measurement point) {
        return point.samples().stream()
                .sorted(Comparator.comparingInt(RequestRecord::id))
                .toList();
    }
}
