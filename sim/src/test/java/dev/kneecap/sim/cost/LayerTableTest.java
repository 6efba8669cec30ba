package dev.kneecap.sim.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.cost.LayerTable.Timing;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayerTableTest {
    /** 20 ms up to batch 4, then 5 ms a sequence, and a microsecond for each token of context. */
    private static Timing timing(int batch, int context) {
        return new Timing(batch, context, Math.max(0.02, 0.005 * batch) + 1e-6 * batch * context, 0.01);
    }

    private final LayerTable table =
            new LayerTable(List.of(timing(16, 100), timing(2, 100), timing(4, 100), timing(4, 900)));

    @ParameterizedTest
    @CsvSource({"1, 50", "3, 5000", "4, 100", "11, 300", "16, 7000", "500, 10"})
    void predictsBatchesAndContextsThatWereNotTimed(int batch, int context) {
        assertThat(table.batchSeconds(batch) + table.secondsPerContextToken() * batch * context)
                .isCloseTo(timing(batch, context).seconds(), within(1e-12));
    }

    @Test
    void aStepIsEveryLayerAndTheHead() {
        var cost = new MeasuredCost(Catalogue.model("llama-3.1-8b"), table, "", null, null);
        double head = 128_256.0 * 4096 / 218_103_808;
        assertThat(cost.seconds(Step.decoding(8, 8000))).isCloseTo(32 * 0.048 + head * 0.04, within(1e-9));
        assertThat(cost.seconds(new Step(0, 0, 100, 5050, 0))).isCloseTo(32 * (0.5 + 0.00505), within(1e-9));
    }

    @Test
    void theErrorIsTheSpreadOfTablesFittedToNoisyTimings() {
        var random = new SplittableRandom(1);
        var logs = new SummaryStatistics();
        for (int i = 0; i < 4000; i++) {
            var noisy = new LayerTable(Stream.of(timing(2, 1000), timing(4, 1000), timing(4, 3000))
                    .map(each ->
                            new Timing(each.batch(), each.context(), each.seconds() * random.nextGaussian(1, 0.01), 0))
                    .toList());
            logs.addValue(Math.log(noisy.batchSeconds(4) + noisy.secondsPerContextToken() * 4 * 20_000));
        }
        var exact = new LayerTable(List.of(timing(2, 1000), timing(4, 1000), timing(4, 3000)));

        assertThat(exact.error(20_000)).isGreaterThan(0.03).isCloseTo(logs.getStandardDeviation(), within(0.002));
    }

    @Test
    void timingsThatCannotSeparateBatchFromContextAreRefused() {
        assertThatThrownBy(() -> new LayerTable(List.of(timing(1, 100), timing(2, 200))))
                .hasMessageContaining("two contexts");
        assertThatThrownBy(() -> new LayerTable(List.of(timing(1, 100), timing(2, 200), new Timing(2, 210, 0.019, 0))))
                .hasMessageContaining("further apart");
    }
}
