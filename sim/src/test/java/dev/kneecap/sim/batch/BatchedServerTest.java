package dev.kneecap.sim.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchedServerTest {
    private static final Deployment H100 = Deployment.of("llama-3.1-8b", "h100");
    private static final Workload CHAT =
            SyntheticWorkload.of(Spread.of(500, 100, null, null, 1), Spread.of(200, 50, null, null, 1));

    private static Deployment withPool(int maxNumSeqs, int chunkTokens, int kvBlocks, double watermark) {
        return new Deployment(
                "m", new SchedulerConfig(maxNumSeqs, chunkTokens, 16, kvBlocks, watermark, 100_000, true), H100.cost());
    }

    @Test
    void littlesLawHoldsForClientAndServer() {
        Measurement point = H100.target(CHAT, Watcher.NONE)
                .measure(PointPlan.of(Load.Rate.poisson(25), new Rule.MaxRequests(5000)));

        double rate = point.metrics()
                .summary(Quantity.REQUESTS_PER_SECOND, View.TOTAL)
                .mean();
        double inFlight = rate
                * point.metrics().summary(Quantity.REQUEST_LATENCY, View.TOTAL).mean();
        assertThat(point.metrics()
                        .summary(Quantity.REQUEST_CONCURRENCY, View.TOTAL)
                        .mean())
                .isCloseTo(inFlight, withinPercentage(1e-6));
        assertThat(point.server().running().mean() + point.server().waiting().mean())
                .isCloseTo(inFlight, withinPercentage(1e-6));
        assertThat(point.caveats()).isEmpty();
    }

    @Test
    void anOverloadedRateIsNotSustained() {
        Target target = H100.target(CHAT, Watcher.NONE);
        double peak = target.measure(PointPlan.of(new Load.Throughput(2048)))
                .metrics()
                .servedRate();

        assertThat(target.measure(PointPlan.of(Load.Rate.poisson(0.9 * peak))).caveats())
                .isEmpty();
        assertThat(target.measure(PointPlan.of(Load.Rate.poisson(1.04 * peak))).caveats())
                .containsAnyOf(Caveat.GROWING_QUEUE, Caveat.FELL_BEHIND);
        assertThat(target.measure(PointPlan.of(Load.Rate.poisson(2 * peak))).caveats())
                .contains(Caveat.FELL_BEHIND);
    }

    @Test
    void aRequestThatCanNeverFitFailsWithTheReason() {
        Measurement point = withPool(8, 512, 10, 0)
                .target(CHAT, Watcher.NONE)
                .measure(PointPlan.of(new Load.Concurrent(4), new Rule.MaxDuration(1)));

        assertThat(point.requests(Status.SUCCESSFUL)).isZero();
        assertThat(point.errorCounts().keySet())
                .isNotEmpty()
                .allMatch(error -> error.contains("can never fit in the KV pool (144 tokens)"));
    }

    @Test
    void aPreemptionShowsAsAStallThatTpotHides() {
        Workload workload = SyntheticWorkload.of(Spread.fixed(100), Spread.fixed(400));
        Measurement point =
                withPool(8, 512, 50, 0).target(workload, Watcher.NONE).measure(PointPlan.of(new Load.Burst(2)));

        assertThat(point.server().preemptions()).isEqualTo(1);
        assertThat(point.metrics().summary(Quantity.STALL_MS, View.TOTAL).max())
                .isGreaterThan(50
                        * point.metrics()
                                .summary(Quantity.INTER_TOKEN_LATENCY_MS, View.TOTAL)
                                .max());
    }

    @Test
    void anAbortedSequenceFreesItsBlocks() {
        var ended = new ArrayList<Status>();
        var server = withPool(8, 512, 100, 0).loneServer(new Replies() {
            @Override
            public void firstToken(int id, double now) {}

            @Override
            public void ended(int id, double now, Reply reply) {
                ended.add(reply.status());
            }
        });
        Sequence sequence = server.enqueue(0, 100, 50, 0);
        double now = server.startWork(0, 0);
        server.abort(sequence);
        server.completeWork(now);
        assertThat(server.generated(sequence)).isEqualTo(1);

        assertThat(server.startWork(now, now)).isInfinite();
        assertThat(server.state().usedBlocks()).isZero();
        assertThat(ended).containsExactly(Status.INCOMPLETE);
    }

    @Test
    void realPreemptionCountsAreReproduced() throws IOException {
        String folder = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!folder.isBlank(), "no field data");
        List<String> lines = Files.readAllLines(Path.of(folder, "sweeps.csv"));
        List<String> header = List.of(lines.getFirst().split(","));
        var errors = new ArrayList<Double>();
        for (String line : lines.stream()
                .filter(row -> row.matches("memgap-llama-2-\\d+b-o\\d+,.*"))
                .toList()) {
            ToDoubleFunction<String> cell = name -> Double.parseDouble(line.split(",", -1)[header.indexOf(name)]);
            Workload workload = SyntheticWorkload.of(
                    Spread.fixed(cell.applyAsDouble("input_tokens")),
                    Spread.fixed(cell.applyAsDouble("output_tokens")));
            long simulated = withPool(
                            (int) cell.applyAsDouble("load"),
                            (int) cell.applyAsDouble("chunk_tokens"),
                            (int) cell.applyAsDouble("kv_blocks"),
                            0.01)
                    .target(workload, Watcher.NONE)
                    .measure(PointPlan.of(new Load.Burst((int) cell.applyAsDouble("requests"))))
                    .server()
                    .preemptions();
            double real = cell.applyAsDouble("preemptions");
            if (real == 0) {
                assertThat(simulated).as(line).isZero();
            } else {
                errors.add(Math.abs((double) simulated - real) / real);
            }
        }
        Collections.sort(errors);
        System.out.println("Relative errors in preemption counts: " + errors);
        assertThat(errors).hasSizeGreaterThan(10);
        assertThat(errors.get(errors.size() / 2)).isLessThan(0.05);
    }

    @Test
    void aRushThatALightlyLoadedServerAbsorbsIsNotFallingBehind() {
        Target target = H100.target(CHAT, Watcher.NONE);

        assertThat(IntStream.range(0, 200)
                        .mapToObj(seed -> target.measure(PointPlan.of(Load.Rate.poisson(10), new Rule.MaxDuration(10))
                                .withSeed(seed)))
                        .filter(point -> point.operatingPoint().isOverloaded())
                        .count())
                .isLessThanOrEqualTo(2);
    }

    @Test
    void aFullBatchFallsBehindEvenInAPointOfFewLives() {
        var briefly = new Rule.MaxDuration(4);

        assertThat(withPool(8, 2048, 10_000, 0)
                        .target(CHAT, Watcher.NONE)
                        .measure(PointPlan.of(Load.Rate.poisson(30), briefly))
                        .caveats())
                .contains(Caveat.FELL_BEHIND);
        assertThat(H100.target(CHAT, Watcher.NONE)
                        .measure(PointPlan.of(Load.Rate.poisson(30), briefly))
                        .caveats())
                .contains(Caveat.TOO_SHORT)
                .doesNotContain(Caveat.FELL_BEHIND);
    }
}
