package dev.kneecap.sim.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RateSearchTest {
    @ParameterizedTest
    @ValueSource(doubles = {0.02, 0.9, 1, 1.003, 1.3, 400})
    void itEndsJustBelowTheLimitFromEitherSide(double limit) {
        assertThat(RateSearch.highest(rate -> rate <= limit, 1, 0.01)).isBetween(limit / 1.01, limit);
    }

    @Test
    void itEndsWhenNoRateHoldsAndWhenAllDo() {
        assertThat(RateSearch.highest(_ -> false, 5, 0.01)).isZero();
        assertThat(RateSearch.highest(_ -> true, 5, 0.01)).isBetween(2000.0, 5000.0);
    }
}
