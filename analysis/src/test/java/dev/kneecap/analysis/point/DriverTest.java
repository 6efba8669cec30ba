package dev.kneecap.analysis.point;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.ScriptedServer.Script;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Spread;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.analysis.workload.Workload;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DriverTest {
    private static Script oneSecond(int id) {
        return Script.tokensAt(1);
    }

    private static Load constant(double rate) {
        return new Load.Rate(rate, Arrivals.CONSTANT, Load.NO_CAP);
    }

    private static List<Double> sendTimes(Measurement point) {
        return point.samples().stream().map(RequestRecord::sentSeconds).sorted().toList();
    }

    private static double latencyMs(Measurement point, String key) {
        return point.metrics().latenciesMs().get(Latency.parse(key));
    }

    @Test
    void constantArrivalsKeepTheirScheduleWhateverTheServerDoes() {
        Measurement point =
                ScriptedServer.run(PointPlan.of(constant(1), new Rule.MaxDuration(5)), _ -> Script.tokensAt(100));

        assertThat(sendTimes(point)).containsExactly(0.0, 1.0, 2.0, 3.0, 4.0);
        assertThat(point.requests(Status.INCOMPLETE)).isEqualTo(5);
        assertThat(point.metrics().latenciesMs()).isEmpty();
    }

    @Test
    void aRampUpRaisesTheRateInAStraightLineAndStaggersStreams() {
        var ramp = new Timing(4, Phase.NONE, Phase.NONE);
        assertThat(sendTimes(ScriptedServer.run(
                        PointPlan.of(constant(2), new Rule.MaxRequests(6)).with(ramp), DriverTest::oneSecond)))
                .containsExactly(0.0, 2.0, Math.sqrt(8), Math.sqrt(12), 4.0, 4.5);
        assertThat(sendTimes(ScriptedServer.run(
                        PointPlan.of(new Load.Concurrent(4), new Rule.MaxRequests(4))
                                .with(ramp),
                        _ -> Script.tokensAt(9))))
                .containsExactly(0.0, 1.0, 2.0, 3.0);
    }

    @Test
    void warmUpTrafficStaysOutOfTheWindow() {
        PointPlan plan =
                PointPlan.of(constant(0.01), new Rule.MaxDuration(20)).with(new Timing(0, Phase.of(10), Phase.NONE));
        Metrics metrics =
                ScriptedServer.run(plan, _ -> Script.tokensAt(5, 6, 15)).metrics();

        assertThat(metrics.throughput()).isCloseTo(0.1, within(1e-12));
        assertThat(metrics.summary(Quantity.OUTPUT_TOKENS_PER_SECOND, View.SUCCESSFUL)
                        .mean())
                .isCloseTo(0.1, within(1e-12));
        assertThat(metrics.summary(Quantity.TIME_TO_FIRST_TOKEN_MS, View.TOTAL).isEmpty())
                .isTrue();
        assertThat(metrics.summary(Quantity.INTER_TOKEN_LATENCY_MS, View.SUCCESSFUL)
                        .mean())
                .isEqualTo(5000);
        assertThat(metrics.summary(Quantity.TIME_PER_OUTPUT_TOKEN_MS, View.SUCCESSFUL)
                        .mean())
                .isEqualTo(5000);
    }

    @Test
    void longRepliesDoNotLowerTheServedRate() {
        double[] everySecond = IntStream.rangeClosed(1, 20).asDoubleStream().toArray();
        Metrics metrics = ScriptedServer.run(
                        PointPlan.of(new Load.Concurrent(10), new Rule.MaxDuration(30)),
                        _ -> Script.tokensAt(everySecond))
                .metrics();

        assertThat(metrics.servedRate()).isCloseTo(0.5, within(1e-12));
        assertThat(metrics.throughput()).isCloseTo(10, within(1e-12));
        assertThat(metrics.summary(Quantity.OUTPUT_TOKENS_PER_SECOND, View.SUCCESSFUL)
                        .mean())
                .isCloseTo(200 / 30.0, within(1e-12));
        assertThat(metrics.summary(Quantity.REQUEST_CONCURRENCY, View.TOTAL).mean())
                .isEqualTo(10);
        assertThat(metrics.requests(View.INCOMPLETE)).isEqualTo(10);
    }

    @Test
    void phasesAreCountedInRequestsWhenThereIsNoDuration() {
        PointPlan plan = PointPlan.of(new Load.Synchronous(), new Rule.MaxRequests(20), new Rule.Deadline(1000))
                .with(new Timing(0, Phase.of(5), Phase.of(0.1)));
        Measurement point = ScriptedServer.run(plan, DriverTest::oneSecond);

        assertThat(List.of(point.windowStartSeconds(), point.windowEndSeconds(), point.seconds()))
                .containsExactly(5.0, 18.0, 20.0);
        assertThat(point.metrics().throughput()).isEqualTo(1);
    }

    @Test
    void phasesThatLeaveNothingAreRefused() {
        PointPlan plan = PointPlan.of(new Load.Synchronous(), new Rule.MaxDuration(10))
                .with(new Timing(0, Phase.of(6), Phase.of(0.4)));
        assertThatThrownBy(plan::validate).isInstanceOf(BadInputException.class).hasMessageContaining("leave nothing");
    }

    @Test
    void timeHeldByTheCapIsCountedAndMarked() {
        Measurement point = ScriptedServer.run(
                PointPlan.of(new Load.Rate(2, Arrivals.CONSTANT, 1), new Rule.MaxDuration(10)), DriverTest::oneSecond);

        assertThat(point.caveats()).contains(Caveat.CLIENT_LIMITED);
        assertThat(point.requests()).containsEntry(Status.SUCCESSFUL, 10).containsEntry(Status.INCOMPLETE, 10);
        assertThat(point.metrics()
                        .summary(Quantity.TIME_TO_FIRST_TOKEN_MS, View.SUCCESSFUL)
                        .max())
                .isEqualTo(5500);
    }

    @Test
    void stalledAndFailedRequestsMissThePercentilesThatTheyReach() {
        PointPlan plan = PointPlan.of(constant(1), new Rule.MaxDuration(100));
        Measurement stalled = ScriptedServer.run(plan, id -> Script.tokensAt(id < 10 ? 1000 : 0.1));
        Measurement failed = ScriptedServer.run(plan, id -> id < 3 ? new Script(500, 0.01) : Script.tokensAt(0.1));

        assertThat(latencyMs(stalled, "ttft_p50")).isCloseTo(100, within(1e-6));
        assertThat(latencyMs(stalled, "ttft_p95")).isGreaterThan(90_000);
        assertThat(latencyMs(stalled, "ttft_mean")).isGreaterThan(9_000);
        assertThat(latencyMs(failed, "ttft_p95")).isCloseTo(100, within(1e-6));
        assertThat(latencyMs(failed, "ttft_p99")).isInfinite();
        assertThat(failed.errorCounts()).isEqualTo(Map.of("HTTP 500", 3));
    }

    @Test
    void p99OfAShortRunIsItsSlowestRequestAndIsFlagged() {
        Measurement point =
                ScriptedServer.run(PointPlan.of(new Load.Burst(71)), id -> Script.tokensAt((id + 1) / 1000.0));

        assertThat(latencyMs(point, "e2e_p99")).isCloseTo(71, within(1e-9));
        assertThat(point.metrics().unsupported())
                .contains(Latency.parse("e2e_p99"))
                .doesNotContain(Latency.parse("e2e_p95"));
    }

    @Test
    void eachErrorRuleEndsThePointAtItsThreshold() {
        IntFunction<Script> failingAfter40 = id -> id < 40 ? Script.tokensAt(0.1) : new Script(500, 0.1);
        Map<Rule, Integer> errorsAtTheEnd = Map.of(
                new Rule.MaxErrors(3), 3, new Rule.MaxErrorRate(0.5, 10), 5, new Rule.MaxGlobalErrorRate(0.2, 30), 10);
        errorsAtTheEnd.forEach((rule, errors) -> {
            Measurement point = ScriptedServer.run(
                    PointPlan.of(new Load.Synchronous(), new Rule.MaxDuration(1000), rule), failingAfter40);
            assertThat(point.requests(Status.ERRORED)).isEqualTo(errors);
            assertThat(point.ending().endedPoint()).containsExactly(Constraint.of(rule));
        });
    }

    @Test
    void aTokenLimitIsNeverPassed() {
        Measurement point = ScriptedServer.run(
                PointPlan.of(new Load.Concurrent(4), new Rule.MaxTokens(65, 0)), DriverTest::oneSecond);
        assertThat(point.metrics().usage().tokens()).isEqualTo(60);
    }

    @Test
    void theDetectorFiresOnAGrowingQueueAndNotOnASlowSteadyServer() {
        PointPlan plan = PointPlan.of(constant(2), new Rule.MaxDuration(200), Rule.OverSaturation.DEFAULTS);
        Measurement growing = ScriptedServer.run(plan, id -> Script.tokensAt(1 + 0.5 * id));
        Measurement steady = ScriptedServer.run(plan, id -> Script.tokensAt(3 + id % 3 * 0.2));

        assertThat(growing.seconds()).isBetween(30.0, 31.0);
        assertThat(growing.ending().saturation().isOverSaturated()).isTrue();
        assertThat(growing.ending().saturation().concurrentSlope()).isCloseTo(1, within(0.05));
        assertThat(growing.ending().saturation().ttftSlope()).isCloseTo(0.5, within(1e-6));
        assertThat(steady.seconds()).isEqualTo(200);
        assertThat(steady.caveats()).isEmpty();
    }

    @Test
    void aRateIsTooShortToJudgeWhenRequestsLastMostOfThePoint() {
        Measurement point =
                ScriptedServer.run(PointPlan.of(constant(5), new Rule.MaxDuration(30)), _ -> Script.tokensAt(9));
        assertThat(point.caveats()).containsExactly(Caveat.TOO_SHORT);
    }

    @Test
    void aLaterTurnWaitsForItsReplyAndItsPause() {
        var lengths = new SyntheticWorkload.Lengths(Spread.fixed(10), Spread.fixed(1));
        Workload twoTurns = new SyntheticWorkload(lengths, lengths, 2, Spread.fixed(3), List.of());

        assertThat(sendTimes(ScriptedServer.run(
                        PointPlan.of(new Load.Synchronous(), new Rule.MaxRequests(4)),
                        twoTurns.requests(1),
                        DriverTest::oneSecond)))
                .containsExactly(0.0, 4.0, 5.0, 9.0);
        assertThat(twoTurns.requests(1).next().next().request().promptTokens()).isEqualTo(21);
    }

    @Test
    void aReplayFollowsTheTraceAtItsTimeScale() {
        var trace = new Trace(DoubleStream.of(0, 1, 1, 7)
                .mapToObj(at -> new Request(5, 1, at, null, null))
                .toList());
        PointPlan plan = PointPlan.of(Load.Replay.of(trace, 2, Load.NO_CAP));
        assertThat(sendTimes(ScriptedServer.run(plan, trace.requests(0), DriverTest::oneSecond)))
                .containsExactly(0.0, 2.0, 2.0, 14.0);
    }
}
