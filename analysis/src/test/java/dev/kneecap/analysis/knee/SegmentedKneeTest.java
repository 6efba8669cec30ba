package dev.kneecap.analysis.knee;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class SegmentedKneeTest {
    private static final double[] LOADS = {1, 10, 20, 30, 40, 50, 60};

    @Test
    void findsASharpCorner() {
        SegmentedKnee fit = SegmentedKnee.fit(LOADS, new double[] {1, 10, 20, 30, 30, 30, 30});
        assertThat(fit.knee()).isCloseTo(30, within(1e-9));
        assertThat(fit.breakpointLoad()).isEqualTo(30);
        assertThat(fit.saturationLoad()).isEqualTo(30);
        assertThat(fit.fitImprovement()).isCloseTo(1, within(1e-9));
        assertThat(fit.throughputFraction()).isEqualTo(1);
    }

    @Test
    void acceptsATailThatStillCreepsUp() {
        SegmentedKnee fit = SegmentedKnee.fit(LOADS, new double[] {1, 10, 20, 30, 31, 32, 33});
        assertThat(fit.knee()).isCloseTo(30, within(1e-9));
        assertThat(fit.slopeRatio()).isCloseTo(0.1, within(1e-9));
    }

    @Test
    void putsTheKneeWhereTheLinesCross() {
        SegmentedKnee fit = SegmentedKnee.fit(LOADS, new double[] {1, 10, 20, 30, 31, 29, 30});
        assertThat(fit.knee()).isCloseTo(30.29, within(0.005));
        assertThat(fit.breakpointLoad()).isEqualTo(30);
        assertThat(fit.saturationLoad()).isEqualTo(40);
    }

    @Test
    void straightFlatAndRoundedCurvesHaveNoKnee() {
        assertThat(SegmentedKnee.fit(LOADS, LOADS).reason()).contains("straight");
        assertThat(SegmentedKnee.fit(LOADS, new double[] {5, 5, 5, 5, 5, 5, 5}).reason())
                .contains("the same");
        SegmentedKnee rounded = SegmentedKnee.fit(
                new double[] {1, 2, 5, 10, 25, 50, 75, 100, 200, 300},
                new double[] {209.63, 419.93, 843.22, 1411.77, 2911.77, 4488.2, 5400.58, 6190.11, 7829.66, 8328.99});
        assertThat(rounded.found()).isFalse();
        assertThat(rounded.knee()).isNull();
    }

    @Test
    void withFivePointsTheTailMayHaveTwo() {
        SegmentedKnee fit = SegmentedKnee.fit(new double[] {1, 2, 3, 4, 5}, new double[] {1, 2, 3, 4, 4});
        assertThat(fit.breakpointLoad()).isEqualTo(4);
    }

    @Test
    void averagesRepeatsAndCountsThemOnce() {
        SegmentedKnee fit = SegmentedKnee.fit(
                new double[] {60, 30, 1, 10, 20, 30, 40, 50}, new double[] {30, 28, 1, 10, 20, 32, 30, 30});
        assertThat(fit.knee()).isCloseTo(30, within(1e-9));
        assertThat(SegmentedKnee.fit(new double[] {1, 2, 3, 4, 4}, new double[] {1, 2, 3, 3, 3})
                        .reason())
                .contains("has 4");
    }
}
