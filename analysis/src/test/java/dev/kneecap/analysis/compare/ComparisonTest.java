package dev.kneecap.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.compare.Change.Gate;
import dev.kneecap.analysis.compare.Change.Kind;
import dev.kneecap.analysis.compare.Change.Verdict;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.result.Lengths;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.analysis.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ComparisonTest {
    private static final Latency TTFT = Latency.parse("ttft_p50");
    private static final double LIMIT = 0.05;

    private static Trial run(double load, double throughput, double ttftMs) {
        return Trial.of(OperatingPoint.of(load, throughput, TTFT, ttftMs));
    }

    private static Sweep sweep(String name, Axis axis, Map<String, String> workload, List<Trial> runs) {
        var curve = new Curve(name, axis, Origin.MEASURED, Origin.MEASURED, null, Repeats.averaged(runs));
        return new Sweep(curve, new Setup(Map.of(), workload), runs);
    }

    private static Sweep sweep(Trial... runs) {
        return sweep("s", Axis.CONCURRENCY, Map.of(), List.of(runs));
    }

    /** Three passes over a server that levels off at 16 streams, each figure with 1% of noise. */
    private static Sweep noisy(double speed, int topLoad, SplittableRandom random) {
        List<Trial> runs = new ArrayList<>();
        for (int pass = 0; pass < 3; pass++) {
            for (int load = 1; load <= topLoad; load *= 4) {
                runs.add(run(
                        load,
                        speed * 100 * Math.min(load, 16) * random.nextGaussian(1, 0.01),
                        (20 + load) / speed * random.nextGaussian(1, 0.01)));
            }
        }
        return sweep("s", Axis.CONCURRENCY, Map.of(), runs);
    }

    private static Comparison compare(Sweep before, Sweep after, String... slos) {
        return Comparison.of(
                List.of(before),
                List.of(after),
                Latency.DEFAULT,
                Stream.of(slos).map(Slo::parse).toList());
    }

    private static Change first(Comparison comparison, Kind kind) {
        return comparison
                .changes()
                .filter(change -> change.kind() == kind)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theIntervalIsWelchs() {
        Comparison comparison = compare(
                sweep(run(4, 99, 10), run(4, 100, 10), run(4, 101, 10)),
                sweep(run(4, 79.2, 10), run(4, 80, 10), run(4, 80.8, 10)));

        // Each side's error is 1% / sqrt(3), and t is 2.1318 with four degrees of freedom.
        Difference difference = first(comparison, Kind.THROUGHPUT).difference();
        assertThat(difference.high()).isCloseTo(0.8 * Math.exp(2.1318 * 0.01 * Math.sqrt(2.0 / 3)) - 1, within(1e-5));
        assertThat(comparison.changes().map(comparison::verdict)).containsExactly(Verdict.WORSE, Verdict.WITHIN_NOISE);
        assertThat(comparison.gate(0.18)).isEqualTo(Gate.BROKEN);
        assertThat(comparison.gate(0.2)).isEqualTo(Gate.UNDECIDED);
        assertThat(comparison.gate(0.22)).isEqualTo(Gate.HELD);
    }

    @Test
    void noiseIsSeldomCalledAChangeAndARealLossNeverPasses() {
        var random = new SplittableRandom(1);
        int alarms = 0;
        int held = 0;
        for (int i = 0; i < 60; i++) {
            Sweep before = noisy(1, 256, random);
            Comparison same = compare(before, noisy(1, 256, random));
            alarms +=
                    same.changes().map(same::verdict).anyMatch(verdict -> verdict.compareTo(Verdict.SAME) < 0) ? 1 : 0;
            held += same.gate(LIMIT) == Gate.HELD ? 1 : 0;
            assertThat(compare(before, noisy(0.9, 256, random)).gate(LIMIT)).isEqualTo(Gate.BROKEN);
        }
        assertThat(alarms).isLessThanOrEqualTo(6);
        assertThat(held).isGreaterThanOrEqualTo(54);
    }

    @Test
    void singleLiveRunsDecideNothingUnlessTheOtherSideHasRepeats() {
        Sweep once = sweep(run(4, 100, 10));

        assertThat(compare(once, sweep(run(4, 120, 9))).gate(LIMIT)).isEqualTo(Gate.UNDECIDED);
        assertThat(compare(once, once).gate(LIMIT)).isEqualTo(Gate.HELD);
        assertThat(compare(sweep(run(4, 99, 10.1), run(4, 100, 10), run(4, 101, 9.9)), once)
                        .gate(LIMIT))
                .isEqualTo(Gate.HELD);
    }

    @Test
    void aSweepThatStoppedEarlyHasNoLowerPeakButDoesNotPass() {
        var random = new SplittableRandom(2);
        Comparison comparison = compare(noisy(1, 256, random), noisy(1, 4, random));

        assertThat(comparison.verdict(first(comparison, Kind.PEAK))).isEqualTo(Verdict.WITHIN_NOISE);
        assertThat(comparison.gate(LIMIT)).isEqualTo(Gate.UNDECIDED);
        assertThat(comparison.pairs().getFirst().unmatched()).containsExactly(16.0, 64.0, 256.0);
    }

    @Test
    void aKneeBeyondTheSweepIsShownAsTheBoundThatItIs() {
        var random = new SplittableRandom(2);
        Comparison comparison = compare(noisy(1, 256, random), noisy(1, 4, random));
        Change knee = first(comparison, Kind.SATURATION_KNEE);

        assertThat(knee.bounds()).isEqualTo(new Change.Bounds(KneeStatus.OK, KneeStatus.AT_LEAST));
        assertThat(knee.after()).isBetween(3.0, 4.0);
        assertThat(comparison.verdict(knee)).isEqualTo(Verdict.ONLY_BOUNDED);
    }

    @Test
    void aLostCapacityBreaksTheGate() {
        var random = new SplittableRandom(3);
        Sweep before = noisy(1, 256, random);

        assertThat(first(compare(before, noisy(0.7, 256, random), "ttft=100ms"), Kind.CAPACITY)
                        .gate(LIMIT, 0.05))
                .isEqualTo(Gate.BROKEN);
        assertThat(first(compare(before, noisy(0.1, 256, random), "ttft=100ms"), Kind.CAPACITY)
                        .after())
                .isNull();
        assertThatThrownBy(() -> compare(before, before, "tpot=1s")).hasMessageContaining("do not both have tpot");
    }

    @Test
    void aCapacityIsLostOnlyIfTheLaterSweepTriedItsLoad() {
        Sweep before = sweep(run(1, 100, 50), run(4, 400, 90), run(16, 900, 300));
        Comparison tried = compare(before, sweep(run(4, 300, 200), run(16, 500, 900)), "ttft=100ms");
        Comparison untried = compare(before, sweep(run(8, 600, 150), run(16, 900, 300)), "ttft=100ms");

        assertThat(tried.verdict(first(tried, Kind.CAPACITY))).isEqualTo(Verdict.WORSE);
        assertThat(tried.gate(LIMIT)).isEqualTo(Gate.BROKEN);
        assertThat(untried.verdict(first(untried, Kind.CAPACITY))).isEqualTo(Verdict.MISSING);
    }

    /** A simulation on kernel timings that are good to 8%, whose TTFT doubles with each load. */
    private static Sweep timed(double firstTtftMs) {
        List<Trial> runs = Stream.of(1, 2, 4, 8)
                .map(load -> run(load, 100 * load, firstTtftMs * load))
                .toList();
        var timings = new TimingNoise(String.valueOf(firstTtftMs), 0.08, null, null);
        return new Sweep(sweep("s", Axis.RATE, Map.of(), runs).curve(), new Setup(Map.of(), Map.of(), timings), runs);
    }

    @Test
    void aLostCapacityIsWorseUnlessTheKernelTimingsNoiseExplainsIt() {
        Comparison lost = compare(timed(24), timed(105), "ttft=100ms");
        Comparison gained = compare(timed(105), timed(24), "ttft=100ms");
        Comparison marginal = compare(timed(98), timed(102), "ttft=100ms");

        assertThat(lost.verdict(first(lost, Kind.CAPACITY))).isEqualTo(Verdict.WORSE);
        assertThat(lost.gate(first(lost, Kind.CAPACITY), LIMIT)).isEqualTo(Gate.BROKEN);
        assertThat(gained.verdict(first(gained, Kind.CAPACITY))).isEqualTo(Verdict.BETTER);
        assertThat(marginal.verdict(first(marginal, Kind.CAPACITY))).isEqualTo(Verdict.WITHIN_NOISE);
        assertThat(marginal.gate(first(marginal, Kind.CAPACITY), LIMIT)).isEqualTo(Gate.UNDECIDED);
    }

    @Test
    void newFailuresBreakTheGateEvenIfTheyAreFew() {
        Function<Long, Sweep> failing = failed -> sweep(new Trial(
                run(4, 100, 10).point(), new Lengths(null, null, 2000), failed, ServerStats.UNKNOWN, Map.of()));

        assertThat(compare(failing.apply(0L), failing.apply(40L)).gate(LIMIT)).isEqualTo(Gate.BROKEN);
        assertThat(first(compare(failing.apply(0L), failing.apply(1L)), Kind.FAILURES)
                        .gate(LIMIT, 0.05))
                .isEqualTo(Gate.HELD);
    }

    @Test
    void otherAxesAndWorkloadsAreRefused() {
        List<Trial> runs = List.of(run(4, 100, 10));
        Sweep chat = sweep("chat", Axis.RATE, Map.of("data", "short"), runs);
        Sweep rag = sweep("rag", Axis.RATE, Map.of("data", "long"), runs);

        assertThatThrownBy(() -> compare(chat, sweep(runs.getFirst())))
                .hasMessageContaining("axes differ: rate before, and concurrency after");
        assertThatThrownBy(() -> compare(chat, rag)).hasMessageContaining("workloads differ: data short before");
        assertThatThrownBy(() -> compare(sweep(run(1, 1, 1)), sweep(run(2, 1, 1))))
                .hasMessageContaining("no load in common");
        Comparison partial = Comparison.of(List.of(rag, chat), List.of(chat), Latency.DEFAULT, List.of());
        assertThat(partial.dropped()).containsExactly("rag");
        assertThat(partial.gate(LIMIT)).isEqualTo(Gate.UNDECIDED);
    }
}
