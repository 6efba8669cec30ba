package dev.kneecap.engine.validate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.validation.Experiment;
import dev.kneecap.analysis.validation.KneeFinder;
import dev.kneecap.analysis.validation.Score;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A small seeded scorecard. Its bounds are looser than the published figures, as so few trials are noisier. */
class ValidationTest {
    private static final String AUTO = "Kneecap auto";
    private static List<Score> scores;

    @BeforeAll
    static void score() {
        scores = new Validation(60, 7).run();
    }

    private static Score of(Experiment experiment, String method, String group) {
        return scores.stream()
                .filter(score -> score.experiment() == experiment
                        && score.method().equals(method)
                        && score.group().equals(group))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theSearchFindsCornersMoreOftenThanGuideLlmWithHalfThePoints() {
        Score ours = of(Experiment.KNEE_SEARCH, AUTO, "corner");
        Score theirs = of(Experiment.KNEE_SEARCH, "GuideLLM knee", "corner");
        assertThat(ours.right()).isGreaterThanOrEqualTo(0.95).isGreaterThan(theirs.right());
        assertThat(ours.points()).isLessThanOrEqualTo(8).isLessThan(0.55 * theirs.points());
    }

    @Test
    void theSearchCopesWithOtherShapes() {
        assertThat(of(Experiment.KNEE_SEARCH, AUTO, Score.ALL).right()).isGreaterThan(0.85);
        assertThat(of(Experiment.KNEE_SEARCH, AUTO, Score.ALL).points()).isLessThan(10);
    }

    @Test
    void theCapacitySearchBeatsTheRamp() {
        assertThat(of(Experiment.CAPACITY_SEARCH, AUTO, Score.ALL).right())
                .isGreaterThan(0.8)
                .isGreaterThan(of(Experiment.CAPACITY_SEARCH, "Benchmark Runner", Score.ALL)
                        .right());
    }

    @Test
    void inAHurryTheCapacitySearchStillBeatsTheRampAndKnowsHowSureItIs() {
        Score ours = of(Experiment.HURRIED_SEARCH, AUTO, Score.ALL);
        assertThat(ours.right())
                .isGreaterThan(0.6)
                .isGreaterThan(of(Experiment.HURRIED_SEARCH, "Benchmark Runner", Score.ALL)
                        .right());
        assertThat(ours.coverage()).isGreaterThan(0.75);
        assertThat(ours.serverSeconds()).isLessThanOrEqualTo(180);
    }

    @ParameterizedTest
    @CsvSource({
        "KNEE_SEARCH, Kneecap auto",
        "FINDER, Kneecap saturation",
        "FINDER, Kneecap power",
        "FINDER, Kneecap capacity"
    })
    void intervalsHoldTheTruthAboutNineTimesInTen(Experiment experiment, String method) {
        assertThat(of(experiment, method, Score.ALL).coverage()).isBetween(0.83, 0.97);
    }

    @Test
    void risingCurvesHaveNoKnee() {
        assertThat(of(Experiment.KNEE_SEARCH, AUTO, "no_knee").falseKnees()).isLessThan(0.02);
        assertThat(of(Experiment.FINDER, "Kneecap saturation", "no_knee").falseKnees())
                .isLessThan(0.02);
    }

    @Test
    void aLongerPlateauLeavesTheAnswerAlone() {
        assertThat(of(Experiment.LONGER_SWEEP, "Kneecap saturation", Score.ALL).right())
                .isGreaterThan(0.9);
    }

    @Test
    void aNewFinderIsScoredOnTheSameSweepsEveryTime() {
        KneeFinder lastLoad =
                curve -> Optional.of(new Estimate(curve.throttled().getLast().load(), null));
        List<Score> first = new Validation(1, 3).score("last load", lastLoad);
        assertThat(first).isEqualTo(new Validation(1, 3).score("last load", lastLoad));
        assertThat(first)
                .filteredOn(
                        score -> score.method().equals("last load") && score.experiment() == Experiment.LONGER_SWEEP)
                .isNotEmpty()
                .allSatisfy(score -> assertThat(score.right()).isZero());
    }
}
