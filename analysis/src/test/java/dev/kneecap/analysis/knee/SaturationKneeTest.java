package dev.kneecap.analysis.knee;

import static dev.kneecap.analysis.curve.TestCurves.doubling;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Wall;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SaturationKneeTest {
    private static SaturationKnee find(Curve curve) {
        return SaturationKnee.find(curve, Wall.of(curve));
    }

    @Test
    void interpolatesTheLoadThatGives95PercentOfThePlateau() {
        SaturationKnee knee = find(doubling(10, 20, 40, 80, 80, 80));
        assertThat(knee.status()).isEqualTo(KneeStatus.OK);
        assertThat(knee.knee()).isCloseTo(7.6, withinPercentage(1));
        assertThat(knee.interval().holds(7.6)).isTrue();
        assertThat(knee.interval().relativeHalfWidth()).isLessThan(0.1);
    }

    @Test
    void aLongerPlateauOrALuckyPointBarelyMovesIt() {
        assertThat(find(doubling(10, 20, 40, 80, 79, 81, 83, 80, 79, 80)).knee())
                .isCloseTo(7.6, withinPercentage(1));
    }

    @Test
    void scatterWidensTheInterval() {
        assertThat(find(doubling(10.6, 19, 42, 76, 84, 77, 82)).interval().relativeHalfWidth())
                .isGreaterThan(1.5
                        * find(doubling(10, 20, 40, 80, 80, 80, 80)).interval().relativeHalfWidth());
    }

    @Test
    void isALowerBoundWithoutAPlateau() {
        SaturationKnee knee = find(doubling(10, 20, 40, 80));
        assertThat(knee.status()).isEqualTo(KneeStatus.AT_LEAST);
        assertThat(knee.knee()).isCloseTo(7.6, within(1e-9));
        assertThat(knee.interval()).isNull();
    }

    @Test
    void theLowerBoundHoldsWhenTheCornerLiesJustPastTheLastLoadButOne() {
        // Proportional up to load 5 and flat from there, so 95% of the plateau comes at 4.75.
        assertThat(find(doubling(10, 20, 40, 50)).knee()).isCloseTo(4.75, within(1e-9));
    }

    @Test
    void followsARoundedCurve() {
        Curve rounded = doubling(IntStream.range(0, 12)
                .mapToDouble(i -> 1 - Math.exp(-(1 << i) / 15.0))
                .toArray());
        assertThat(find(rounded).knee()).isCloseTo(15 * Math.log(20), withinPercentage(5));
    }

    @ParameterizedTest
    @CsvSource({"2, 32", "2, 64", "3, 128", "5, 128"})
    void followsABatchThatIsNearlyFullFarBelowItsCap(double halfFullAt, double cap) {
        DoubleUnaryOperator throughput = streams -> 1 / (1 + halfFullAt / Math.min(streams, cap));
        Curve curve = doubling(IntStream.range(0, 11)
                .mapToDouble(i -> throughput.applyAsDouble(1 << i))
                .toArray());
        double truth = halfFullAt / (1 / (0.95 * throughput.applyAsDouble(cap)) - 1);
        assertThat(find(curve).knee()).isCloseTo(truth, withinPercentage(10));
    }

    @Test
    void isAnUpperBoundIfTheSweepBeganSaturated() {
        SaturationKnee knee = find(doubling(80, 81, 80));
        assertThat(knee.status()).isEqualTo(KneeStatus.AT_MOST);
        assertThat(knee.knee()).isEqualTo(1);
    }

    @Test
    void needsTwoLoadsAndSomeThroughput() {
        assertThat(find(doubling(80)).status()).isEqualTo(KneeStatus.NO_KNEE);
        assertThat(find(doubling(0, 0, 0)).status()).isEqualTo(KneeStatus.NO_KNEE);
    }
}
