package dev.kneecap.analysis.curve;

import static dev.kneecap.analysis.curve.TestCurves.point;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TradeoffTest {
    private static Tradeoff of(OperatingPoint... points) {
        return Tradeoff.of(TestCurves.of(Axis.RATE, points), Latency.DEFAULT).value();
    }

    @Test
    void theDominatorNamedIsTheOneAtTheLeastLoad() {
        Tradeoff tradeoff = of(point(1, 10, 900), point(2, 20, 800), point(4, 40, 700), point(8, 30, 100));
        assertThat(tradeoff.positions().stream()
                        .map(each ->
                                tradeoff.dominatorOf(each).map(Position::load).orElse(null)))
                .containsExactly(2.0, 4.0, null, null);
    }

    @Test
    void stepsAreFreePricedOrWorthless() {
        List<Segment> steps = of(point(1, 10, 900), point(2, 20, 800), point(3, 24, 2800), point(4, 23, 100))
                .segments();
        assertThat(steps).map(Segment::isFree).containsExactly(true, false, false);
        assertThat(steps).map(Segment::price).containsExactly(0.0, 0.5, Double.POSITIVE_INFINITY);
    }

    @Test
    void aStepIntoOverloadIsNeverFree() {
        Segment step = of(point(8, 30, 900, Caveat.FELL_BEHIND), point(16, 31, 800, Caveat.FELL_BEHIND))
                .segments()
                .getFirst();

        assertThat(step.isFree()).isFalse();
        assertThat(step.price()).isNaN();
    }

    @Test
    void repeatsOfALoadNeitherDominateNorStepToEachOther() {
        Tradeoff tradeoff = of(point(4, 10, 100), point(4, 11, 90), point(8, 20, 200));

        assertThat(tradeoff.frontier()).hasSize(3);
        assertThat(tradeoff.segments()).map(step -> step.to().load()).containsExactly(8.0);
    }

    @Test
    void twoInfiniteLatenciesGiveNoNaN() {
        double never = Double.POSITIVE_INFINITY;
        Segment step = of(point(1, 10, never), point(2, 9, never)).segments().getFirst();
        assertThat(step.latencyCostMs()).isZero();
        assertThat(step.to().power()).isZero();
    }

    @Test
    void anUnthrottledPointDominatesNothing() {
        assertThat(of(point(1, 10, 900), point(Double.POSITIVE_INFINITY, 99, 1)).frontier())
                .map(Position::load)
                .containsExactly(1.0);
    }

    @Property(seed = "1", tries = 200)
    void theFrontierBuysThroughputWithLatencyAndCoversEveryPoint(@ForAll long seed) {
        Random random = new Random(seed);
        Tradeoff tradeoff = of(IntStream.range(1, 12)
                .mapToObj(load -> point(load, 1 + random.nextInt(6), 1 + random.nextInt(6)))
                .toArray(OperatingPoint[]::new));
        List<Position> frontier = tradeoff.frontier();
        assertThat(frontier.stream()
                        .sorted(Comparator.comparingDouble(Position::throughput))
                        .map(Position::latencyMs))
                .isSorted();
        assertThat(tradeoff.positions())
                .allMatch(each -> frontier.contains(each) != frontier.stream().anyMatch(best -> best.dominates(each)));
    }

    @ParameterizedTest
    @CsvSource({
        "ttft, ttft_mean ttft_p50 ttft_p99, ttft_p50",
        "ttft, ttft_mean ttft_p99, ttft_mean",
        "ttft, ttft tpot_p50, ttft",
        "ttft, ttft_p95, ttft_p95",
        "ttft, ttft_p95 ttft_p99,",
        "ttft_p50, ttft ttft_mean,",
        "e2e, ttft_p50,"
    })
    void aStatisticIsNeverSubstituted(String asked, String held, String expected) {
        Map<Latency, Double> figures =
                Pattern.compile(" ").splitAsStream(held).collect(Collectors.toMap(Latency::parse, _ -> 1.0));
        Curve curve =
                TestCurves.of(Axis.RATE, new OperatingPoint(1, 1.0, null, figures, Set.of(), Set.of(), null, null));
        Answer<Latency> answer = curve.resolve(Latency.parse(asked));
        if (expected == null) {
            assertThat(answer.whyNot()).startsWith("the data has no " + asked + " (it has ");
        } else {
            assertThat(answer.value().key()).isEqualTo(expected);
        }
    }
}
