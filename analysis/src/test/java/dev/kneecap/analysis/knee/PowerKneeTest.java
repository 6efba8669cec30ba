package dev.kneecap.analysis.knee;

import static dev.kneecap.analysis.curve.TestCurves.point;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.TestCurves;
import dev.kneecap.analysis.curve.Tradeoff;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PowerKneeTest {
    private static PowerKnee find(List<OperatingPoint> points) {
        Curve curve = TestCurves.of(Axis.RATE, points);
        return PowerKnee.find(curve, Tradeoff.of(curve, Latency.DEFAULT).value());
    }

    private static List<OperatingPoint> mm1(double serviceRate, double... utilisations) {
        return DoubleStream.of(utilisations)
                .map(share -> share * serviceRate)
                .mapToObj(rate -> point(rate, rate, 1000 / (serviceRate - rate)))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(doubles = {10, 250})
    void theKneeOfMm1IsAtHalfItsServiceRate(double serviceRate) {
        PowerKnee onTheGrid = find(mm1(serviceRate, 0.1, 0.3, 0.5, 0.7, 0.9));
        assertThat(onTheGrid.knee()).isEqualTo(serviceRate / 2);
        assertThat(onTheGrid.bracketed()).isTrue();

        PowerKnee offTheGrid = find(mm1(serviceRate, 0.11, 0.22, 0.44, 0.88));
        assertThat(offTheGrid.knee()).isEqualTo(0.44 * serviceRate);
        assertThat(offTheGrid.interpolated()).isCloseTo(serviceRate / 2, within(1e-9));
    }

    @Test
    void aRateFarBeyondTheServerDoesNotDragTheKneeAfterIt() {
        var overloaded = new OperatingPoint(
                200, 10.0, 10.0, Map.of(TestCurves.TTFT_P50, 1e9), Set.of(), Set.of(Caveat.FELL_BEHIND), null, null);
        PowerKnee knee = find(Stream.concat(mm1(10, 0.1, 0.2, 0.4).stream(), Stream.of(overloaded))
                .toList());
        assertThat(knee.interpolated()).isCloseTo(5, within(1e-3));
        assertThat(knee.interval().high()).isLessThanOrEqualTo(10);
    }

    @Test
    void aFarLoadThatGainedNothingDoesNotDragTheKneeAfterIt() {
        PowerKnee knee = find(List.of(point(32, 1280, 100), point(64, 2560, 100), point(512, 2560, 12_600)));

        assertThat(knee.interpolated()).isBetween(60.0, 80.0);
    }

    @Test
    void aKneeAtEitherEndIsNotBracketed() {
        assertThat(find(mm1(10, 0.1, 0.2, 0.3)).place()).isEqualTo(PowerKnee.Place.HIGHEST);
        PowerKnee low = find(mm1(10, 0.6, 0.7, 0.8));
        assertThat(low.place()).isEqualTo(PowerKnee.Place.LOWEST);
        assertThat(low.interpolated()).isNull();
    }

    @Test
    void aPointThatHidesTheServerNeitherIsTheKneeNorBracketsIt() {
        PowerKnee knee = find(List.of(
                point(1, 10, 100),
                point(2, 20, 100),
                point(3, 30, 100, Caveat.RATE_LIMITED),
                point(4, 20, 900, Caveat.CLIENT_LIMITED)));
        assertThat(knee.knee()).isEqualTo(2);
        assertThat(knee.bracketed()).isFalse();
    }

    @Test
    void oneBadPointOnARisingCurveMakesNoTop() {
        for (int bad : List.of(8, 10)) {
            double factor = bad == 10 ? 0.7 : 1.6;
            assertThat(find(IntStream.rangeClosed(1, 10)
                                    .mapToObj(load -> point(load, load * (load == bad ? factor : 1), 100))
                                    .toList())
                            .interval())
                    .isNull();
        }
    }

    @Test
    void aZeroLatencyIsMissingNotInfinitelyGood() {
        assertThat(find(List.of(point(1, 10, 100), point(2, 20, 100), point(3, 30, 0)))
                        .knee())
                .isEqualTo(2);
    }

    @Test
    void oneLoadHasNoKnee() {
        assertThat(find(mm1(10, 0.5)).status()).isEqualTo(KneeStatus.NO_KNEE);
    }

    @Test
    void aRateThatWasTooShortToQueueIsNotTheKnee() {
        var curve = new Curve(
                "rate",
                Axis.RATE,
                Origin.MEASURED,
                Origin.MEASURED,
                "poisson",
                List.of(
                        point(1, 10, 100),
                        point(2, 20, 100),
                        point(3, 30, 300),
                        point(4, 32, 90, Caveat.TOO_SHORT),
                        point(5, 30, 900)));
        Curve toTheTop = curve.withPoints(curve.points().subList(0, 4));

        assertThat(PowerKnee.find(
                                toTheTop, Tradeoff.of(toTheTop, Latency.DEFAULT).value())
                        .knee())
                .isEqualTo(2);
        // A higher rate that was sustained bears it out.
        assertThat(PowerKnee.find(curve, Tradeoff.of(curve, Latency.DEFAULT).value())
                        .knee())
                .isEqualTo(4);
    }
}
