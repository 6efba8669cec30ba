package dev.kneecap.analysis.point;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.metrics.Metrics;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CurvesTest {
    private static Measurement point(double rate, double served, Caveat... caveats) {
        return Measurement.ofFigures(
                PointPlan.of(Load.Rate.poisson(rate)), Origin.MEASURED, Metrics.ofMeans(served, 1), Set.of(caveats));
    }

    private static double sustained(Measurement... points) {
        return Capacity.of(Curves.of(List.of(points)).getFirst(), List.of())
                .value()
                .load();
    }

    @Test
    void aRateAboveAllThatWasServedUnderOverloadIsNotSustained() {
        assertThat(sustained(point(30, 30), point(45, 36.5), point(60, 36, Caveat.FELL_BEHIND)))
                .isEqualTo(30);
    }

    @Test
    void fewerArrivalsThanUsualAreNoReasonForDoubt() {
        assertThat(sustained(point(20, 20), point(30, 28), point(60, 36, Caveat.FELL_BEHIND)))
                .isEqualTo(30);
    }

    @Test
    void aRateThatNoPointCameNearServingIsNotSustained() {
        assertThat(sustained(point(8, 8), point(12, 9.5))).isEqualTo(8);
        assertThat(sustained(point(8, 8), point(12, 11.5))).isGreaterThan(11);
    }
}
