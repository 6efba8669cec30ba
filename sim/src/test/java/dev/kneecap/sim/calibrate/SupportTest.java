package dev.kneecap.sim.calibrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class SupportTest {
    private static final Support UNANSWERED = new Support(64, 64, Double.NaN, Double.NaN);

    @Test
    void aPointInWhichNothingFinishedGivesNoLengths() {
        assertThat(Support.over(List.of(new Support(4, 4, 500, 100), UNANSWERED)))
                .isEqualTo(new Support(4, 64, 500, 100));
        assertThatThrownBy(() -> Support.over(List.of(UNANSWERED))).hasMessageContaining("measure for longer");
    }
}
