package dev.kneecap.analysis.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.apache.commons.math3.stat.StatUtils;
import org.junit.jupiter.api.Test;

class ArrivalsTest {
    private static final int COUNT = 50;

    private static double[] gaps(long seed) {
        return DoubleStream.generate(Arrivals.POISSON.gaps(Arrivals.POISSON.seedOnRate(seed, COUNT)))
                .limit(COUNT)
                .toArray();
    }

    @Test
    void aSeedOnRateKeepsTheRateAndStillBunches() {
        List<double[]> points =
                LongStream.range(0, 400).mapToObj(ArrivalsTest::gaps).toList();

        // Left to chance, the mean of 50 gaps misses by 11% on average.
        assertThat(points.stream()
                        .mapToDouble(gaps -> Math.abs(StatUtils.mean(gaps) - 1))
                        .average()
                        .orElseThrow())
                .isLessThan(0.02);
        assertThat(points.stream().mapToDouble(StatUtils::variance).average().orElseThrow())
                .isBetween(0.9, 1.05);
    }
}
