package dev.kneecap.analysis.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointDroppedException;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ScriptedServer;
import dev.kneecap.analysis.point.ScriptedServer.Script;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ProberTest {

    private static final Search THREE_POINTS =
            new FixedLoads(List.of(new Load.Concurrent(1), new Load.Concurrent(2), new Load.Concurrent(4)));
    private static final PointTemplate TEN_SECONDS = PointTemplate.of(new Rule.MaxDuration(10));
    private static final PointTemplate STOPS_ALL = new PointTemplate(
            List.of(List.of(new Constraint(new Rule.MaxDuration(10), Constraint.Scope.ALL))),
            Timing.NONE,
            1,
            0,
            Objectives.NONE);

    private static Measurement oneSecond(PointPlan plan) {
        return ScriptedServer.run(plan, _ -> Script.tokensAt(1));
    }

    private static Prober run(Search search, Target target, PointTemplate template, Budget budget) {
        var prober = new Prober(target, template, budget);
        var _ = search.run(prober);
        return prober;
    }

    private static List<Double> loads(Prober prober) {
        return prober.measurements().stream()
                .map(point -> point.plan().load().value())
                .toList();
    }

    @Test
    void scopeAllSkipsLaterPointsButNotASweepsFirstTwo() {
        assertThat(loads(run(THREE_POINTS, ProberTest::oneSecond, STOPS_ALL, Budget.UNLIMITED)))
                .containsExactly(1.0);
        assertThat(loads(run(
                        new RateSweep(6, Arrivals.CONSTANT, 9), ProberTest::oneSecond, STOPS_ALL, Budget.UNLIMITED)))
                .hasSize(3);
    }

    @Test
    void aSweepStepsEvenlyFromAboveTheSlowestRateToTheFastest() {
        assertThat(loads(run(
                        new RateSweep(6, Arrivals.CONSTANT, 9), ProberTest::oneSecond, TEN_SECONDS, Budget.UNLIMITED)))
                .containsExactly(1.0, Double.POSITIVE_INFINITY, 3.0, 5.0, 7.0, 9.0);
    }

    @Test
    void budgetsBindInsideAPoint() {
        Prober timed = run(THREE_POINTS, ProberTest::oneSecond, TEN_SECONDS, new Budget(15, Long.MAX_VALUE));
        Prober counted = run(THREE_POINTS, ProberTest::oneSecond, TEN_SECONDS, new Budget(1e9, 100));

        assertThat(timed.elapsedSeconds()).isEqualTo(15);
        assertThat(timed.halt().orElseThrow().cause()).isEqualTo(Halt.Cause.OUT_OF_TIME);
        assertThat(counted.measurements().stream()
                        .mapToLong(point -> point.metrics().usage().tokens())
                        .sum())
                .isEqualTo(96);
        assertThat(counted.halt().orElseThrow().cause()).isEqualTo(Halt.Cause.OUT_OF_TOKENS);
    }

    @Test
    void aDroppedPointIsMeasuredAgainWithWhatIsLeft() {
        var dropped = new AtomicBoolean();
        Target dropsOnce = plan -> {
            if (!dropped.getAndSet(true)) {
                throw new PointDroppedException(oneSecond(plan));
            }
            return oneSecond(plan);
        };
        Prober prober = run(THREE_POINTS, dropsOnce, TEN_SECONDS, new Budget(15, Long.MAX_VALUE));

        assertThat(loads(prober)).containsExactly(1.0);
        assertThat(prober.measurements().getFirst().seconds()).isEqualTo(5);
        assertThat(prober.halt().orElseThrow().cause()).isEqualTo(Halt.Cause.OUT_OF_TIME);
    }

    @Test
    void rateLimitingEndsTheClimb() {
        Target limited = plan -> ScriptedServer.run(
                plan, id -> plan.load().value() > 1 && id % 2 == 1 ? new Script(429, 0.1) : Script.tokensAt(1));
        Prober prober = run(THREE_POINTS, limited, TEN_SECONDS, Budget.UNLIMITED);

        assertThat(loads(prober)).containsExactly(1.0, 2.0);
        assertThat(prober.measurements().getLast().caveats()).contains(Caveat.RATE_LIMITED);
    }

    @Test
    void aPointInWhichEverythingFailsEndsTheRunWithTheCause() {
        Prober prober = run(
                THREE_POINTS,
                plan -> ScriptedServer.run(plan, _ -> new Script(500, 0.1)),
                TEN_SECONDS,
                Budget.UNLIMITED);
        assertThat(prober.halt()).contains(new Halt(Halt.Cause.FAILED, "every request failed: HTTP 500"));
    }
}
