package dev.kneecap.sim.calibrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.fit.Timed;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CalibratorTest {
    private static final ServerSpec SERVER = ServerSpec.of("llama-3.1-8b", "a100");
    private static final Workload CHAT = SyntheticWorkload.of(new Spread(0, 0, 200, 1400), new Spread(0, 0, 50, 250));

    private static Terms terms(double step, double token) {
        return new Terms(Map.of(
                Term.STEP, step, Term.TOKEN, token, Term.CONTEXT, step, Term.SEQUENCE, step, Term.REQUEST_MS, 20.0));
    }

    private static Calibrator.Result fit(
            ServerSpec truth, DoubleFunction<Load> load, Set<Limit> unstated, boolean leavesOut, double... values) {
        return fit(truth, CHAT, load, unstated, leavesOut, values);
    }

    private static Calibrator.Result fit(
            ServerSpec truth,
            Workload workload,
            DoubleFunction<Load> load,
            Set<Limit> unstated,
            boolean leavesOut,
            double... values) {
        DoubleFunction<PointPlan> plan = value -> PointPlan.of(load.apply(value), new Rule.MaxRequests(1500));
        Target real = truth.deployment().target(workload, Watcher.NONE);
        Curve curve = Curves.of(DoubleStream.of(values)
                        .mapToObj(plan)
                        .map(real::measure)
                        .toList())
                .getFirst();
        List<SweepEvidence.Run> runs = curve.points().stream()
                .map(point -> new SweepEvidence.Run(point, ServerStats.UNKNOWN, plan.apply(point.load()), true))
                .toList();
        return new Calibrator(
                        new SweepEvidence(curve, runs, workload, _ -> SERVER),
                        SERVER,
                        new Unstated(false, false, unstated))
                .calibrate(List.of(0, 2, 4), leavesOut);
    }

    private static double worstHeldOut(Calibrator.Result result, Figure figure) {
        return new Agreement("", Axis.UNNAMED, Map.of(), result.points())
                .heldOutErrors(figure)
                .orElseThrow()
                .worst();
    }

    @ParameterizedTest
    @CsvSource({"1.3, 0.8", "0.8, 1.5", "40, 200"})
    void threePointsRecoverAKnownServer(double step, double token) {
        Calibrator.Result result = fit(
                SERVER.with(terms(step, token)),
                streams -> new Load.Concurrent((int) streams),
                Set.of(),
                false,
                2,
                6,
                16,
                32,
                64);
        assertThat(result.hypothesis().terms().get(Term.STEP)).isCloseTo(step, withinPercentage(5));
        assertThat(result.hypothesis().terms().get(Term.TOKEN)).isCloseTo(token, withinPercentage(12));
        assertThat(worstHeldOut(result, Figure.THROUGHPUT)).isLessThan(0.02);
        assertThat(worstHeldOut(result, Figure.TPOT)).isLessThan(0.02);
        assertThat(worstHeldOut(result, Figure.TTFT)).isLessThan(0.09);
    }

    @Test
    void anUnstatedBatchCapIsFound() {
        Calibrator.Result result = fit(
                SERVER.with(terms(1.2, 1.2)).withLimits(8, 2048),
                streams -> new Load.Concurrent((int) streams),
                Set.of(Limit.MAX_NUM_SEQS),
                false,
                1,
                2,
                4,
                16,
                32);
        assertThat(result.hypothesis().limits()).isEqualTo(Map.of(Limit.MAX_NUM_SEQS, 8));
    }

    @Test
    void aSmallTokenBudgetIsNotTakenForABatchCap() {
        Calibrator.Result result = fit(
                SERVER.with(terms(1.2, 1.2)).withLimits(256, 512),
                SyntheticWorkload.of(new Spread(0, 0, 1000, 3000), new Spread(0, 0, 32, 96)),
                streams -> new Load.Concurrent((int) streams),
                Set.of(Limit.values()),
                false,
                4,
                8,
                16,
                32,
                64);

        assertThat(result.hypothesis().limits()).isEqualTo(Map.of(Limit.MAX_NUM_BATCHED_TOKENS, 512));
        assertThat(result.budgetInDoubt()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"64, 64, true", "32, 96, false"})
    void onlyAConvoyLeavesAWholeStepOfLagInDoubt(int shortestReply, int longestReply, boolean inDoubt) {
        Calibrator.Result result = fit(
                SERVER,
                SyntheticWorkload.of(new Spread(0, 0, 1024, 1024), new Spread(0, 0, shortestReply, longestReply)),
                streams -> new Load.Concurrent((int) streams),
                Set.of(),
                false,
                4,
                8,
                16,
                32,
                64);

        assertThat(result.rivals().stream().anyMatch(rival -> rival.terms().get(Term.LAG_STEPS) >= 1))
                .isEqualTo(inDoubt);
    }

    @Test
    void theResultIsTheSameOnOneThreadAndOnFive() {
        List<Calibrator.Result> results = IntStream.of(1, 5)
                .mapToObj(threads -> {
                    try (var pool = new ForkJoinPool(threads)) {
                        return pool.submit(() -> fit(
                                        SERVER.with(terms(1.2, 1.4)).withLimits(8, 2048),
                                        streams -> new Load.Concurrent((int) streams),
                                        Set.of(Limit.values()),
                                        false,
                                        1,
                                        2,
                                        4,
                                        16,
                                        32))
                                .join();
                    }
                })
                .toList();
        assertThat(results.getFirst()).isEqualTo(results.getLast());
    }

    @Test
    void aPointBeyondTheDataIsMarkedAndLeftOutPointsComeFromOtherFits() {
        Calibrator.Result result =
                fit(SERVER.with(terms(1.2, 1.1)), Load.Rate::poisson, Set.of(), true, 0.5, 1, 2, 3, 4, 9);
        assertThat(result.points().get(3).outside()).isEmpty();
        assertThat(result.points().getLast().outside())
                .singleElement()
                .asString()
                .contains("larger batches");
        ComparedPoint middle = result.points().get(2);
        assertThat(middle.leftOut()).isNotEqualTo(middle.predicted());
        assertThat(middle.leftOutError(Figure.TPOT).orElseThrow()).isBetween(-0.03, 0.03);
    }

    @Test
    void theStartOfALogPredictsAllOfIt() {
        ServerSpec small = SERVER.withLimits(16, 2048);
        Iterator<Request> lengths = CHAT.requests(1);
        List<Timed> arrivals = IntStream.range(0, 300)
                .mapToObj(id -> {
                    Request request = lengths.next();
                    return new Timed(
                            new Request(request.promptTokens(), request.outputTokens(), 0.1 * id, null, null), 1, 2);
                })
                .toList();
        List<Timed> log = new LogEvidence(arrivals, small).timings(new Hypothesis(terms(1.4, 1.2), Map.of()));
        var third = new LogEvidence(log.subList(0, 100), small);
        Hypothesis fitted = new Calibrator(third, small, Unstated.NOTHING)
                .fit(IntStream.range(0, third.points().size()).boxed().toList());
        Map<Figure, Double> predicted = LogEvidence.means(new LogEvidence(log, small).timings(fitted));
        assertThat(LogEvidence.means(log))
                .hasSize(3)
                .allSatisfy((figure, ms) -> assertThat(predicted.get(figure)).isCloseTo(ms, withinPercentage(3)));
    }
}
