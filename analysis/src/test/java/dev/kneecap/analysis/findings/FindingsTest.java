package dev.kneecap.analysis.findings;

import static dev.kneecap.analysis.curve.TestCurves.doubling;
import static dev.kneecap.analysis.curve.TestCurves.point;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.curve.TestCurves;
import dev.kneecap.analysis.knee.KneeStatus;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class FindingsTest {
    private static Findings of(Curve curve) {
        return Findings.of(curve, Latency.DEFAULT, List.of());
    }

    @Test
    void givesEachPointItsVerdict() {
        Findings findings = of(TestCurves.of(
                Axis.RATE,
                point(1, 10, 100),
                point(2, 20, 150),
                point(4, 19, 900, Caveat.FELL_BEHIND),
                point(Double.POSITIVE_INFINITY, 21, 5000)));
        assertThat(findings.points())
                .map(JudgedPoint::verdict)
                .containsExactly("frontier", "frontier+knee", "dominated", "unthrottled+peak");
        assertThat(findings.capacity().whyNot()).contains("no SLO");
        assertThat(findings.sustained().value().load()).isEqualTo(2);
        assertThat(findings.next()).isEqualTo(new NextLoads(null, null));
    }

    @Test
    void aMissingLatencyLeavesTheKneesOfThroughput() {
        Findings findings = Findings.of(doubling(10, 20, 40, 40, 40), Latency.parse("tpot_p99"), List.of());
        assertThat(findings.power().reason()).contains("no tpot_p99");
        assertThat(findings.saturation().status()).isEqualTo(KneeStatus.OK);
        assertThat(findings.segmented().knee()).isCloseTo(4, within(1e-9));
    }

    @Test
    void namesTheLoadsToTryNext() {
        assertThat(of(doubling(10, 20, 40)).next().higher()).isEqualTo(8);
        assertThat(of(TestCurves.of(Axis.RATE, point(1, 10, 100), point(2, 10, 900)))
                        .next())
                .isEqualTo(new NextLoads(0.5, null));
        // There is no half of a stream.
        assertThat(of(doubling(10, 10, 10)).next().lower()).isNull();
        // More load would not get past a rate limiter.
        assertThat(of(TestCurves.with(doubling(10, 20), point(4, 20, 1, Caveat.RATE_LIMITED)))
                        .next()
                        .higher())
                .isNull();
    }

    @Test
    void anEmptyCurveHasNoFindings() {
        Findings findings = Findings.of(TestCurves.of(Axis.RATE), Latency.DEFAULT, List.of(Slo.parse("ttft=1s")));
        assertThat(findings.peak().value()).isNull();
        assertThat(findings.capacity().value()).isNull();
        assertThat(findings.wall().found()).isFalse();
    }

    @Test
    void refusesALogOfRequestsMistakenForASweep() {
        Curve huge = TestCurves.of(Axis.RATE, Collections.nCopies(10_001, point(1, 1, 1)));
        assertThatThrownBy(() -> of(huge)).isInstanceOf(BadInputException.class).hasMessageContaining("each request");
    }
}
