package dev.kneecap.analysis.knee;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OverloadTest {
    private static final Latency PACE = Latency.parse("tpot_mean");
    private static final Slo SLO = Slo.parse("ttft_p95=500ms");

    private static OperatingPoint rate(double offered, double served, double error, double paceMs, Caveat... caveats) {
        return new OperatingPoint(
                offered,
                served,
                served,
                Map.of(PACE, paceMs, SLO.latency(), 50.0),
                Set.of(),
                Set.of(caveats),
                error * served,
                null);
    }

    private static Optional<Estimate> limitWith(OperatingPoint top) {
        var curve = new Curve(
                "rate", Axis.RATE, Origin.MEASURED, Origin.MEASURED, "poisson", List.of(rate(5, 5, 0.02, 10), top));
        return CapacityEstimate.of(curve, Capacity.of(curve, List.of(SLO)).value());
    }

    @Test
    void aFullServerShowsItsCeiling() {
        assertThat(limitWith(rate(30, 20, 0.01, 30, Caveat.FELL_BEHIND))
                        .orElseThrow()
                        .interval()
                        .high())
                .isLessThan(21);
    }

    @Test
    void aBatchThatWasStillGrowingShowsOnlyALowerBound() {
        assertThat(limitWith(rate(40, 20, 0.01, 30, Caveat.FELL_BEHIND, Caveat.STILL_FILLING))
                        .orElseThrow()
                        .interval()
                        .high())
                .isBetween(30.0, 40.0);
        assertThat(limitWith(rate(25, 20, 0.01, 15, Caveat.FELL_BEHIND, Caveat.STILL_FILLING)))
                .isEmpty();
    }

    @Test
    void aFewArrivalsShortOfTheRateAreNoOverload() {
        assertThat(limitWith(rate(20, 12, 0.3, 10, Caveat.TOO_SHORT))).isEmpty();
    }
}
