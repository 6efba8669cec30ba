package dev.kneecap.analysis.search.knee;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.search.Budget;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.stop.OverSaturationDetector;
import dev.kneecap.analysis.theory.ExactQueue;
import dev.kneecap.analysis.theory.QueueModel;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KneeSearchTest {
    private static List<Integer> grid(Assessment assessment, int maxStep) {
        return AdaptivePlan.around(assessment, 5, maxStep, List.of()).candidates();
    }

    private static Assessment kneeAt(double knee) {
        return Assessment.of(knee, SaturationBoundary.of(List.of()));
    }

    /** Verdicts at 25, 50, 75 and 100 streams; an x is over-saturated. */
    private static SaturationBoundary boundary(String verdicts) {
        return SaturationBoundary.of(IntStream.range(0, verdicts.length())
                .mapToObj(i -> new SaturationBoundary.Verdict(
                        25 * (i + 1),
                        new OverSaturationDetector.State(verdicts.charAt(i) == 'x', null, null, 0, null, null, 0, 0)))
                .toList());
    }

    @Test
    void generatedPointsRoundTiesUpward() {
        assertThat(KneeSearch.evenlySpaced(1, 9, 5)).containsExactly(1, 3, 5, 7, 9);
        assertThat(KneeSearch.evenlySpaced(1, 7, 5)).containsExactly(1, 3, 4, 6, 7);
        assertThatThrownBy(() -> KneeSearch.evenlySpaced(1, 4, 5)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> new KneeSearch(List.of(1, 2, 4, 3, 5), false, 5, 5))
                .hasMessageContaining("increasing order");
    }

    @Test
    void theGridTakesTheWidestStepThatStaysPositive() {
        assertThat(grid(kneeAt(19.97), 3)).containsExactly(6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36);
        assertThat(grid(kneeAt(19.97), 1)).hasSize(11).startsWith(15).endsWith(25);
        assertThat(grid(kneeAt(100), 5)).hasSize(11).startsWith(75).endsWith(125);
        assertThat(grid(kneeAt(5), 5)).hasSize(10).startsWith(1).endsWith(10);
        AdaptivePlan fromBoundary = AdaptivePlan.around(Assessment.of(null, boundary("...x")), 5, 5, List.of(75, 100));
        assertThat(List.of(fromBoundary.centre(), fromBoundary.anchor(), fromBoundary.excluded()))
                .containsExactly(87.5, 90, List.of(75, 100));
    }

    @ParameterizedTest
    @CsvSource({
        "60, .x.x, DISAGREEMENT",
        "60, ...., THROUGHPUT_ONLY",
        "60, .xxx, DISAGREEMENT",
        "60, ..xx, CORROBORATED",
        "30, ..xx, COMPATIBLE",
        ", xxxx, OVERSATURATION_BOUNDARY",
        ", ...., NO_SATURATION"
    })
    void theKneeIsHeldAgainstTheDetector(Double knee, String verdicts, Assessment.Outcome expected) {
        assertThat(Assessment.of(knee, boundary(verdicts)).status()).isEqualTo(expected);
    }

    @Test
    void refinesOnceAroundTheCornerAndMeasuresNothingTwice() {
        var prober = new Prober(new ExactQueue(QueueModel.exponential(30, 1)), PointTemplate.of(), Budget.UNLIMITED);
        var conclusion = (KneeConclusion) new KneeSearch(List.of(1, 10, 20, 30, 40, 50, 60), true, 2, 5)
                .run(prober)
                .orElseThrow();

        assertThat(conclusion.adaptivePlan().concurrencies()).containsExactly(25, 35);
        assertThat(prober.measurements()).hasSize(9);
        assertThat(conclusion.combined().throughput().knee()).isCloseTo(30, within(1e-9));
    }
}
