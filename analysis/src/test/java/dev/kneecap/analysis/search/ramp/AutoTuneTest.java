package dev.kneecap.analysis.search.ramp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Metrics;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.ScriptedServer;
import dev.kneecap.analysis.point.ScriptedServer.Script;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.analysis.search.Budget;
import dev.kneecap.analysis.search.Knob;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Ending;
import dev.kneecap.analysis.stop.Limits;
import dev.kneecap.analysis.stop.Rule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class AutoTuneTest {
    private static final Knob RATE = new Knob(Arrivals.CONSTANT, Load.NO_CAP);
    private static final List<Slo> ONE_SECOND = List.of(Slo.parse("ttft_mean=1s"));

    /** A noise-free target whose points take ten seconds, or what is left of the run. */
    private static Target curve(
            DoubleUnaryOperator throughput, DoubleUnaryOperator latencySeconds, DoubleFunction<Set<Caveat>> caveats) {
        return plan -> {
            double load = plan.load().value();
            Constraint deadline = plan.constraints().stream()
                    .filter(each -> each.rule() instanceof Rule.Deadline)
                    .findFirst()
                    .orElse(null);
            double seconds = Math.min(10, Limits.of(plan.constraints()).deadlineSeconds());
            Ending ending =
                    seconds < 10 ? new Ending(List.of(deadline), List.of(deadline), false, null) : Ending.NATURAL;
            return new Measurement(
                    plan,
                    Origin.EXACT,
                    Instant.EPOCH,
                    0,
                    seconds,
                    seconds,
                    Metrics.ofMeans(throughput.applyAsDouble(load), latencySeconds.applyAsDouble(load)),
                    caveats.apply(load),
                    ending,
                    ServerStats.UNKNOWN,
                    Map.of(),
                    List.of(),
                    Map.of());
        };
    }

    private static Target curve(DoubleUnaryOperator throughput, DoubleUnaryOperator latencySeconds) {
        return curve(throughput, latencySeconds, _ -> Set.of());
    }

    private static AutoTune tune(
            Knob knob, double lower, double upper, List<Slo> slos, int maxPoints, int probeStreams) {
        return new AutoTune(knob, lower, upper, slos, maxPoints, 100, 30, probeStreams, true);
    }

    private static RampResult run(AutoTune tune, Target target, double seconds) {
        return (RampResult) tune.run(new Prober(target, PointTemplate.of(), new Budget(seconds, Long.MAX_VALUE)))
                .orElseThrow();
    }

    private static List<Reason> reasons(RampResult result) {
        return List.of(result.bracketReason(), result.stopReason());
    }

    @Property(seed = "1", tries = 300)
    void staysInsideItsBoundsAndBudgetAndMeasuresNoLoadTwice(@ForAll long seed) {
        var random = new SplittableRandom(seed);
        int lower = random.nextInt(1, 30);
        int upper = lower + random.nextInt(500);
        int maxPoints = random.nextInt(1, 20);
        double seconds = random.nextDouble(1, 250);
        var loads = new ArrayList<Double>();
        Target erratic = curve(
                load -> {
                    loads.add(load);
                    return Math.min(load, 100) * random.nextDouble(0.7, 1.3);
                },
                load -> load / 100 * random.nextDouble(0.5, 1.5));

        RampResult result = run(
                tune(
                        random.nextBoolean() ? RATE : Knob.STREAMS,
                        lower,
                        upper,
                        random.nextBoolean() ? ONE_SECOND : List.of(),
                        maxPoints,
                        random.nextInt(2)),
                erratic,
                seconds);

        loads.removeIf(load -> load.isInfinite());
        assertThat(loads)
                .doesNotHaveDuplicates()
                .hasSizeLessThanOrEqualTo(maxPoints)
                .allMatch(load -> load >= lower && load <= upper);
        assertThat(result.elapsedSeconds()).isLessThanOrEqualTo(seconds + 1e-9);
    }

    @Property(seed = "2", tries = 100)
    void findsWhereAMonotoneLatencyBreaksTheSla(@ForAll @DoubleRange(min = 0.2, max = 900) double limit) {
        Target target = curve(load -> load, load -> load / limit);

        assertThat(run(tune(RATE, 0.1, 1024, ONE_SECOND, 50, 0), target, 1e9)
                        .answer()
                        .load())
                .isBetween(limit - Math.min(1, 0.05 * limit), limit);
        if (limit >= 1) {
            assertThat(run(tune(Knob.STREAMS, 1, 1024, ONE_SECOND, 50, 0), target, 1e9)
                            .answer()
                            .load())
                    .isEqualTo(Math.floor(limit));
        }
    }

    @Property(seed = "3", tries = 100)
    void findsThePeakOfAUnimodalCurve(@ForAll @IntRange(min = 5, max = 400) int peak) {
        Target target = curve(load -> load / (1 + load * load / peak / peak), _ -> 1);
        assertThat(run(tune(Knob.STREAMS, 4, 1024, List.of(), 50, 0), target, 1e9)
                        .answer()
                        .load())
                .isEqualTo(peak);
    }

    @Test
    void reachesEveryReason() {
        Target rising = curve(load -> load, load -> load / 50);
        Target flat = curve(load -> Math.min(load, 20), _ -> 0.1);
        Target failing = curve(load -> load, _ -> 0.1, load -> load > 40 ? Set.of(Caveat.FAILURES) : Set.of());
        Target dead = _ -> {
            throw new TargetFailedException("connection refused");
        };

        assertThat(reasons(run(tune(RATE, 4, 1024, ONE_SECOND, 20, 0), rising, 1e9)))
                .containsExactly(Reason.SLA_FAILED, Reason.CONVERGED);
        assertThat(reasons(run(tune(RATE, 60, 1024, ONE_SECOND, 20, 0), rising, 1e9)))
                .containsOnly(Reason.SLA_FAILED);
        assertThat(reasons(run(tune(RATE, 4, 1024, ONE_SECOND, 20, 0), flat, 1e9)))
                .containsExactly(Reason.CAPACITY_PLATEAU, Reason.CONVERGED);
        assertThat(reasons(run(tune(RATE, 4, 1024, List.of(), 20, 0), failing, 1e9)))
                .containsExactly(Reason.OVERLOADED, Reason.CONVERGED);
        assertThat(reasons(run(tune(RATE, 4, 65, List.of(), 20, 0), rising, 1e9)))
                .containsOnly(Reason.UPPER_BOUND);
        assertThat(reasons(run(tune(RATE, 30, 1024, List.of(), 20, 512), flat, 1e9)))
                .containsOnly(Reason.PROBE_BOUND);
        assertThat(reasons(run(tune(RATE, 4, 1024, ONE_SECOND, 6, 0), rising, 1e9)))
                .containsExactly(Reason.SLA_FAILED, Reason.BUDGET_POINTS);
        assertThat(reasons(run(tune(RATE, 4, 1024, List.of(), 20, 0), rising, 25)))
                .containsOnly(Reason.BUDGET_SECONDS);
        assertThat(reasons(run(tune(RATE, 4, 1024, List.of(), 20, 0), dead, 1e9)))
                .containsOnly(Reason.POINT_FAILED);
        var prober = new Prober(
                plan -> ScriptedServer.run(plan, _ -> Script.tokensAt(1)), PointTemplate.of(), new Budget(1e9, 1000));
        assertThat(reasons((RampResult)
                        tune(RATE, 4, 1024, List.of(), 20, 0).run(prober).orElseThrow()))
                .containsOnly(Reason.BUDGET_TOKENS);
    }

    @Test
    void aFailingPointIsNeverThePeak() {
        Target failing = curve(load -> load, _ -> 0.1, load -> load > 40 ? Set.of(Caveat.FAILURES) : Set.of());
        assertThat(run(tune(RATE, 4, 1024, List.of(), 20, 0), failing, 1e9)
                        .answer()
                        .load())
                .isEqualTo(40);
    }

    @Test
    void aRateThatWasNotSustainedIsNoAnswerEvenWithinTheSla() {
        Target slow = curve(
                load -> Math.min(load, 0.3), _ -> 0.5, load -> load > 0.3 ? Set.of(Caveat.FELL_BEHIND) : Set.of());
        RampResult tooHigh = run(tune(RATE, 4, 1024, ONE_SECOND, 20, 0), slow, 1e9);

        assertThat(tooHigh.answer()).isNull();
        assertThat(tooHigh.saturatedAtLowerBound()).isTrue();
        assertThat(tooHigh.rungs().getFirst().servedRate()).isEqualTo(0.3);
        assertThat(run(tune(RATE, 0.1, 1024, ONE_SECOND, 20, 0), slow, 1e9)
                        .answer()
                        .load())
                .isBetween(0.285, 0.3);
    }

    @Test
    void aProbeThatReadLowDoesNotCutTheCurveShort() {
        RampResult result = run(
                tune(RATE, 4, 1024, List.of(), 30, 512),
                curve(load -> Double.isInfinite(load) ? 10 : Math.min(load, 100), _ -> 0.1),
                1e9);

        assertThat(result.probe().relaxed()).isGreaterThan(2);
        assertThat(result.answer().throughput()).isEqualTo(100);
    }
}
