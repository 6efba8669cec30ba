package dev.kneecap.jmh.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.fit.Figure;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

/** A part of the study, small enough for every build. */
class AccuracyStudyTest {
    private static Path field(String name) {
        String folder = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!folder.isBlank(), "no field data");
        return Path.of(folder, name);
    }

    @Test
    void threePointsPredictTheRestAndTheCatalogueComesClose() {
        List<AccuracyStudy.Scored> scores = AccuracyStudy.score(
                field("sweeps.csv"),
                name -> name.matches("inferno.*-i1024-o256|memgap-llama-2-7b-o260|aic.*vllm-tp4-i4096-o128"));
        ToDoubleFunction<Figure> median =
                figure -> AccuracyStudy.errors(scores, AccuracyStudy.Scored::calibrated, figure)
                        .orElseThrow()
                        .median();
        assertThat(scores).hasSize(4);
        assertThat(median.applyAsDouble(Figure.THROUGHPUT)).isLessThan(0.03);
        assertThat(median.applyAsDouble(Figure.TPOT)).isLessThan(0.03);
        assertThat(median.applyAsDouble(Figure.TTFT)).isLessThan(0.09);
        assertThat(AccuracyStudy.errors(scores, AccuracyStudy.Scored::fromCatalogue, Figure.TPOT)
                        .orElseThrow()
                        .median())
                .isLessThan(0.1);
    }

    @Test
    void theFirstThirdOfALogPredictsItsMeans() {
        assertThat(AccuracyStudy.replay(
                                field("replay/rtx4090-llama8b/requests.jsonl"),
                                "kind=sim,gpu=rtx4090,kv_blocks=2588,enable_prefix_caching=true")
                        .values())
                .hasSize(3)
                .allMatch(error -> Math.abs(error) < 0.03);
    }
}
