package dev.kneecap.jmh.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
    void aCurveThatSaturatesAtTwiceTheLoadIsOutByAsMuch() {
        List<ComparedPoint> points = DoubleStream.iterate(1, load -> load <= 1024, load -> 2 * load)
                .mapToObj(load -> new ComparedPoint(
                        load,
                        Map.of(Figure.THROUGHPUT, Math.min(load, 32)),
                        Set.of(),
                        Map.of(Figure.THROUGHPUT, Math.min(load, 64)),
                        Map.of(),
                        List.of()))
                .toList();
        var like = new Curve(
                "corner",
                Axis.CONCURRENCY,
                Origin.MEASURED,
                Origin.MEASURED,
                null,
                List.of(OperatingPoint.of(1, 1, Latency.DEFAULT, 1)));
        SaturationTrial trial = SaturationTrial.of(like, points).orElseThrow();

        assertThat(trial.error()).isCloseTo(1, within(0.05));
        assertThat(SaturationTrial.table(List.of(trial)))
                .containsPattern("\\| Measured \\| 1 \\|.* \\| 0 \\| \\d\\.\\d /")
                .doesNotContain("Derived");
        assertThat(SaturationTrial.of(like, points.subList(0, 5))).isEmpty();
    }

    @Test
    void aSweepHasTheLengthsOfItsUsualPoint(@TempDir Path folder) throws IOException {
        Path table = Files.writeString(folder.resolve("sweeps.csv"), """
                sweep,model,gpu,input_tokens,output_tokens
                a,qwen3-8b,h100,80,200
                a,qwen3-8b,h100,80,60
                a,qwen3-8b,h100,80,58
                """);
        assertThat(FieldSweep.readAll(table))
                .singleElement()
                .extracting(FieldSweep::data)
                .asString()
                .contains("output_tokens=60,");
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
