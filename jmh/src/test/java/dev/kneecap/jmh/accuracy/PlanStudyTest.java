package dev.kneecap.jmh.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One server of the study for each way of measuring it. */
class PlanStudyTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void aShortRunGivesTheRateAndTheReplicasOfAServerThatWasNotNamed(PlanStudy.Method method) {
        PlanStudy.Scored scored = PlanStudy.score(folder, 103, method);
        assertThat(scored.isRight()).isTrue();
        assertThat(scored.hasEnoughToBeSure()).isTrue();
        assertThat(scored.single().requestsPerSecond()).isCloseTo(scored.trueRate(), withinPercentage(8));
        assertThat(scored.spareReplicas()).isBetween(-1, 1);
    }
}
