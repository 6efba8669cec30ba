package dev.kneecap.analysis.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchMeansTest {
    private static final int COUNT = 20_000;

    /** A series of unit variance in which each value is correlated with the one before. */
    private static Sample series(double correlation, long seed) {
        var random = new SplittableRandom(seed);
        double[] values = DoubleStream.iterate(
                        0,
                        last -> correlation * last + Math.sqrt(1 - correlation * correlation) * random.nextGaussian())
                .map(value -> 100 + value)
                .limit(COUNT)
                .toArray();
        return Sample.of(values, Column.constant(1));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.95})
    void errorsMatchTheSpreadOfRepeatedRuns(double correlation) {
        var tails = new SummaryStatistics();
        var meanErrors = new SummaryStatistics();
        var tailErrors = new SummaryStatistics();
        for (int seed = 0; seed < 100; seed++) {
            Sample sample = series(correlation, seed);
            var errors = new BatchMeans(sample, 0.95);
            tails.addValue(sample.valueAtWeight(0.95 * COUNT));
            meanErrors.addValue(errors.errorOfMean());
            tailErrors.addValue(errors.errorOfQuantile(0.95));
        }
        assertThat(meanErrors.getMean())
                .isCloseTo(Math.sqrt((1 + correlation) / (1 - correlation) / COUNT), withinPercentage(10));
        assertThat(tailErrors.getMean()).isCloseTo(tails.getStandardDeviation(), withinPercentage(25));
    }
}
