package dev.kneecap.analysis.curve;

import static dev.kneecap.analysis.curve.TestCurves.TTFT_P50;
import static dev.kneecap.analysis.curve.TestCurves.point;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CapacityTest {
    private static Answer<Capacity> under(String slo, OperatingPoint... points) {
        return Capacity.of(TestCurves.of(Axis.RATE, points), List.of(Slo.parse(slo)));
    }

    @Test
    void isTheMostThroughputWithinTheLimitNotTheMostLoad() {
        Capacity capacity = under(
                        "ttft=1s", point(1, 10, 100), point(2, 20, 1000), point(3, 18, 900), point(4, 30, 1001))
                .value();
        assertThat(capacity.load()).isEqualTo(2);
        assertThat(capacity.atLeast()).isFalse();
        assertThat(capacity.slos()).containsExactly(new Slo(TTFT_P50, 1000));
    }

    @ParameterizedTest
    @EnumSource
    void noPointWithACaveatIsTheCapacity(Caveat caveat) {
        assertThat(under("ttft=1s", point(1, 10, 100), point(2, 20, 100, caveat))
                        .value()
                        .load())
                .isEqualTo(1);
        assertThat(under("ttft=1s", point(2, 20, 100, caveat)).whyNot()).contains(caveat.description());
    }

    @Test
    void isALowerBoundUnlessTheNextLoadShowsTheLimit() {
        OperatingPoint good = point(1, 10, 100);
        assertThat(under("ttft=1s", good, point(Double.POSITIVE_INFINITY, 20, 100))
                        .value()
                        .atLeast())
                .isTrue();
        assertThat(under("ttft=1s", good, point(2, 20, 5000, Caveat.CLIENT_LIMITED))
                        .value()
                        .atLeast())
                .isTrue();
        assertThat(under("ttft=1s", good, point(2, 20, 100, Caveat.TOO_SHORT))
                        .value()
                        .atLeast())
                .isTrue();
        assertThat(under("ttft=1s", good, point(2, 12, 100, Caveat.FELL_BEHIND))
                        .value()
                        .atLeast())
                .isFalse();
    }

    @Test
    void aLoadThatMissedInOneRepeatIsNotTheCapacity() {
        assertThat(under("ttft=1s", point(1, 10, 100), point(2, 20, 900), point(2, 19, 1500))
                        .value()
                        .load())
                .isEqualTo(1);
    }

    @Test
    void saysWhyThereIsNone() {
        assertThat(under("ttft=1ms", point(1, 10, 100)).whyNot()).isEqualTo("no load met the SLO");
        assertThat(under("ttft_p99=1s", point(1, 10, 100)).whyNot()).contains("no ttft_p99");
    }

    @Test
    void everyPromiseMustHoldAndAThinPercentileIsFlagged() {
        Latency tpot = Latency.parse("tpot_p99");
        Curve curve = TestCurves.of(
                Axis.CONCURRENCY,
                DoubleStream.of(1, 2, 3)
                        .mapToObj(load -> new OperatingPoint(
                                load,
                                load,
                                null,
                                Map.of(TTFT_P50, load, tpot, 10 * load),
                                Set.of(tpot),
                                Set.of(),
                                null,
                                null))
                        .toList());
        Capacity capacity = Capacity.of(curve, List.of(Slo.parse("ttft=1s"), Slo.parse("tpot_p99=25ms")))
                .value();
        assertThat(capacity.load()).isEqualTo(2);
        assertThat(capacity.unsupported()).isTrue();
    }

    @Test
    void anImportedRateIsNoMoreThanWasServed() {
        assertThat(loadOfTenOffered(Origin.MEASURED, "poisson", null)).isEqualTo(9.7);
        assertThat(loadOfTenOffered(Origin.MEASURED, null, 2.0)).isEqualTo(9.7);
        assertThat(loadOfTenOffered(Origin.MEASURED, "poisson", 2.0)).isEqualTo(10);
        assertThat(loadOfTenOffered(Origin.SIMULATED, null, null)).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"9.9, 9.7", "12, 10"})
    void anImportedRateIsNeverThatOfAnotherPoint(double servedLater, double sustained) {
        Curve curve = TestCurves.of(
                Axis.RATE,
                new OperatingPoint(10, 97.0, 9.7, Map.of(), Set.of(), Set.of(), null, null),
                new OperatingPoint(20, 99.0, servedLater, Map.of(), Set.of(), Set.of(Caveat.FELL_BEHIND), null, null));
        assertThat(Capacity.of(curve, List.of()).value().load()).isEqualTo(sustained);
    }

    private static double loadOfTenOffered(Origin origin, String arrivals, Double error) {
        OperatingPoint point = new OperatingPoint(10, 97.0, 9.7, Map.of(), Set.of(), Set.of(), error, null);
        Curve curve = new Curve("test", Axis.RATE, origin, origin, arrivals, List.of(point));
        return Capacity.of(curve, List.of()).value().load();
    }

    @Test
    void aShortPointWithLuckyArrivalsDoesNotOutrankALongOneAboveIt() {
        var points = List.of(
                new OperatingPoint(5, 210.0, 5.6, Map.of(), Set.of(), Set.of(), 39.0, null),
                new OperatingPoint(5.2, 209.0, 5.2, Map.of(), Set.of(), Set.of(), 21.0, null));

        assertThat(Capacity.of(
                                new Curve("rate", Axis.RATE, Origin.MEASURED, Origin.MEASURED, "poisson", points),
                                List.of())
                        .value()
                        .load())
                .isEqualTo(5.2);
    }
}
