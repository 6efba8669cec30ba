package dev.kneecap.analysis.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SampleTest {
    private static double[] latencies(SplittableRandom random, int count) {
        double spread = Math.pow(10, random.nextInt(-6, 2));
        boolean whole = random.nextBoolean();
        return DoubleStream.generate(() -> random.nextInt(20) == 0 ? 0 : 100 * Math.exp(spread * random.nextGaussian()))
                .map(value -> whole ? Math.rint(value) : value)
                .limit(count)
                .toArray();
    }

    @Property(seed = "1", tries = 200)
    void quantilesAreThoseOfAFullSort(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 3000) int count, @ForAll boolean weighted) {
        var random = new SplittableRandom(seed);
        double[] values = latencies(random, count);
        double[] weights = DoubleStream.generate(() -> weighted ? random.nextInt(1, 9) : 1)
                .limit(count)
                .toArray();
        double[] repeated = IntStream.range(0, count)
                .boxed()
                .flatMapToDouble(i -> DoubleStream.generate(() -> values[i]).limit((long) weights[i]))
                .sorted()
                .toArray();

        Summary summary = Sample.of(values, weighted ? Column.of(weights) : Column.constant(1))
                .summary();

        for (Percentile percentile : Percentile.values()) {
            int rank = Math.ceilDiv((int) Math.round(percentile.quantile() * 1000) * repeated.length, 1000);
            assertThat(summary.percentile(percentile)).isEqualTo(repeated[rank - 1]);
        }
        assertThat(summary.mean()).isCloseTo(Arrays.stream(repeated).average().orElseThrow(), withinPercentage(1e-8));
        assertThat(List.of(summary.min(), summary.max(), summary.weight()))
                .containsExactly(repeated[0], repeated[repeated.length - 1], (double) repeated.length);
    }

    @Test
    void missingValuesAreLeftOutAndNotCountedAsZero() {
        Summary summary = Sample.of(new double[] {Double.NaN, 2, 4, 4, Double.NaN, 6}, Column.constant(1))
                .summary();
        assertThat(List.of(summary.weight(), summary.mean(), summary.variance(), summary.mode(), summary.min()))
                .containsExactly(4.0, 4.0, 2.0, 4.0, 2.0);
    }

    @Property(seed = "2", tries = 300)
    void aCensoredQuantileIsTheLowestLimitThatPasses(@ForAll long seed, @ForAll @IntRange(max = 3) int failures) {
        var random = new SplittableRandom(seed);
        double[] observed = random.doubles(random.nextInt(1, 60), 0, 10).toArray();
        double[] ages = random.doubles(random.nextInt(30), 0, 15).toArray();
        var sample = new CensoredSample(Sample.of(observed, Column.constant(1)), failures, ages);

        for (int percent : new int[] {50, 90, 99}) {
            double lowest = DoubleStream.concat(Arrays.stream(observed), Arrays.stream(ages))
                    .filter(limit -> {
                        long met = Arrays.stream(observed)
                                .filter(value -> value <= limit)
                                .count();
                        long judged = observed.length
                                + failures
                                + Arrays.stream(ages).filter(age -> age > limit).count();
                        return 100 * met >= percent * judged;
                    })
                    .min()
                    .orElse(Double.POSITIVE_INFINITY);
            assertThat(sample.quantile(percent / 100.0)).isEqualTo(lowest);
        }
    }
}
