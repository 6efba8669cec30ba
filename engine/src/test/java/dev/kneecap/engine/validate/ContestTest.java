package dev.kneecap.engine.validate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.validation.Contest;
import dev.kneecap.analysis.validation.Finders;
import dev.kneecap.analysis.validation.KneeFinder;
import dev.kneecap.analysis.validation.KnownServer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;

class ContestTest {
    private static final KneeFinder SATURATION = Finders.builtIn().get("Kneecap saturation");

    private static List<Contest> contests(KneeFinder finder) {
        return Contest.of(new Validation(30, 5).score("own", finder), "own", Finders.GUIDELLM);
    }

    @Test
    void aConstantIsWorseThoughItKnowsWhenThereIsAKneeAndNamesItsOwnTruth() {
        List<Contest> contests = contests(new KneeFinder() {
            @Override
            public Optional<Estimate> find(Curve curve) {
                return SATURATION.find(curve).map(_ -> new Estimate(30, null));
            }

            @Override
            public OptionalDouble truth(KnownServer server) {
                return OptionalDouble.of(30);
            }
        });
        assertThat(Contest.verdict(contests)).isEqualTo(Contest.Outcome.WORSE);
        assertThat(contests).extracting(Contest::outcome).hasSize(3).doesNotContain(Contest.Outcome.BETTER);
    }

    @Test
    void aFinderThatDefinesTheKneeAtHalfTheLoadScoresTheSame() {
        List<Contest> halved =
                contests(curve -> SATURATION.find(curve).map(knee -> new Estimate(knee.load() / 2, null)));
        assertThat(halved).isEqualTo(contests(SATURATION));
        assertThat(Contest.verdict(halved)).isEqualTo(Contest.Outcome.BETTER);
    }

    @Test
    void theRivalDrawsWithItself() {
        List<Contest> contests = contests(Finders.builtIn().get(Finders.GUIDELLM));
        assertThat(contests).allSatisfy(contest -> assertThat(contest.share()).isEqualTo(contest.rivalShare()));
        assertThat(Contest.verdict(contests)).isEqualTo(Contest.Outcome.TOO_CLOSE);
    }
}
