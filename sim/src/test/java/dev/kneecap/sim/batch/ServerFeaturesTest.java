package dev.kneecap.sim.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.catalogue.Dtype;
import dev.kneecap.sim.cost.Placement;
import dev.kneecap.sim.cost.Roofline;
import dev.kneecap.sim.cost.Step;
import dev.kneecap.sim.cost.Terms;
import dev.kneecap.sim.prefix.PrefixCaching;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What each feature does to a server, in cases that can be worked out by hand. */
class ServerFeaturesTest {
    private static final ServerSpec LLAMA = ServerSpec.of("llama-3.1-8b", "h100");

    private static Workload chat(int turns, int prefixes) {
        var lengths = new SyntheticWorkload.Lengths(Spread.fixed(64), Spread.fixed(32));
        return new SyntheticWorkload(
                lengths,
                lengths,
                turns,
                Spread.fixed(0),
                prefixes == 0 ? List.of() : List.of(new SyntheticWorkload.PrefixBucket(1, prefixes, 1600)));
    }

    private static long cachedTokens(Deployment server, Workload workload, Load load, int requests) {
        return server.target(workload, Watcher.NONE)
                .measure(PointPlan.of(load, new Rule.MaxRequests(requests)))
                .server()
                .cachedTokens();
    }

    @Test
    void aSharedPrefixIsComputedOnce() {
        assertThat(cachedTokens(LLAMA.deployment(), chat(1, 1), new Load.Concurrent(4), 10))
                .isEqualTo(9 * 1600);
    }

    @Test
    void aLaterTurnFindsTheFullBlocksOfTheEarlierOnes() {
        // The last token of a reply has no KV entry: 95 tokens are five blocks, and 191 are eleven.
        assertThat(cachedTokens(LLAMA.deployment(), chat(3, 0), new Load.Synchronous(), 3))
                .isEqualTo(80 + 176);
    }

    @Test
    void hashesShareOnlyALeadingRunAndNotAcrossLaps() {
        Function<List<Long>, Request> request =
                ids -> new Request(1500, 2, 0, new Content.HashedBlocks(ids, 512), null);
        var trace = new Trace(Stream.of(List.of(1L, 2L, 3L), List.of(1L, 2L, 4L), List.of(5L, 2L, 3L))
                .map(request)
                .toList());
        assertThat(cachedTokens(LLAMA.deployment(), trace, new Load.Synchronous(), 6))
                .isEqualTo(2 * 1024);
    }

    @Test
    void prefixAwareRoutingKeepsEachPrefixOnOneReplica() {
        var pool = new ServerSpec.KvPool(16, 0.9, 1200, 0, PrefixCaching.AUTO);
        Function<Replicas.Routing, Long> cached = routing -> cachedTokens(
                new ServerSpec(
                                LLAMA.placement(),
                                LLAMA.engine(),
                                LLAMA.batching(),
                                pool,
                                new Replicas(4, routing),
                                Terms.NONE)
                        .deployment(),
                chat(1, 32),
                Load.Rate.poisson(10),
                2000);
        // Each replica's pool holds a third of the prefixes.
        assertThat(cached.apply(Replicas.Routing.ROUND_ROBIN) / (2000 * 1600.0)).isBetween(0.25, 0.45);
        assertThat(cached.apply(Replicas.Routing.PREFIX_AWARE) / (2000 * 1600.0))
                .isGreaterThan(0.85);
    }

    @ParameterizedTest
    @EnumSource(Replicas.Routing.class)
    void fourReplicasServeFourTimesAsMuch(Replicas.Routing routing) {
        Workload workload = SyntheticWorkload.of(new Spread(0, 0, 100, 900), new Spread(0, 0, 50, 250));
        ToDoubleFunction<Integer> peak = count -> new ServerSpec(
                        LLAMA.placement(),
                        LLAMA.engine(),
                        LLAMA.batching(),
                        LLAMA.pool(),
                        new Replicas(count, routing),
                        Terms.NONE)
                .withLimits(32, 8192)
                .deployment()
                .target(workload, Watcher.NONE)
                .measure(PointPlan.of(new Load.Concurrent(200 * count)))
                .metrics()
                .throughput();
        assertThat(peak.applyAsDouble(4)).isCloseTo(4 * peak.applyAsDouble(1), withinPercentage(2));
    }

    @Test
    void anFp8CacheHoldsTwiceTheTokensAndReadsThemFaster() {
        Placement bf16 = LLAMA.placement();
        Deployment fp8 = LLAMA.on(new Placement(bf16.model(), bf16.gpu(), 1, bf16.dtype(), Dtype.FP8))
                .deployment();
        assertThat(fp8.scheduler().kvBlocks())
                .isCloseTo(2 * LLAMA.deployment().scheduler().kvBlocks(), within(1));
        assertThat(fp8.cost().secondsPerContextToken(8) / LLAMA.roofline().secondsPerContextToken(8))
                .isBetween(0.5, 0.6);
    }

    @Test
    void aMixtureReadsOnlyTheExpertsThatItsBatchNeeds() {
        Roofline cost = ServerSpec.of("qwen3-30b-a3b", "h100").roofline();
        double unusedBytes = 2.0 * 48 * 120 * 3 * 2048 * 768;
        assertThat(cost.seconds(new Step(0, 0, 128, 0, 1)) - cost.seconds(new Step(0, 0, 1, 0, 1)))
                .isCloseTo(unusedBytes / (3350e9 * 0.92), withinPercentage(3));
    }

    @Test
    void beyondItsWindowAContextCostsNoMore() {
        Deployment mistral = Deployment.of("mistral-7b-v0.1", "h100");
        Function<Integer, Measurement> at =
                prompt -> mistral.target(SyntheticWorkload.of(Spread.fixed(prompt), Spread.fixed(100)), Watcher.NONE)
                        .measure(PointPlan.of(new Load.Burst(1)));
        Latency tpot = Latency.parse("tpot_mean");
        assertThat(at.apply(20_000).metrics().latenciesMs().get(tpot))
                .isCloseTo(at.apply(4096).metrics().latenciesMs().get(tpot), within(1e-9));
        assertThat(at.apply(20_000).server().kvUsage().max())
                .isEqualTo(at.apply(4096).server().kvUsage().max());
    }
}
