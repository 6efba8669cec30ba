package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Files of each format version, as the release that introduced it wrote them. They are never regenerated. */
class StoredFilesTest {
    private static final Path REPORT = Path.of("src/test/resources/stored/report-1.json");
    private static final Path CALIBRATION = Path.of("src/test/resources/stored/calibration-1.json");

    @TempDir
    Path folder;

    private static List<JsonNode> each(JsonNode curves, String key) {
        return curves.at("/0/points").valueStream().map(point -> point.get(key)).toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "load",
                "throughput",
                "throughput_error",
                "requests_per_s",
                "latencies_ms",
                "latency_errors_ms",
                "caveats"
            })
    void aReportOpensWhole(String key) {
        assertThat(each(Invocation.of("analyze", REPORT, "--json").curves(), key))
                .hasSize(3)
                .doesNotContainNull()
                .isEqualTo(each(Invocation.read(REPORT).get("curves"), key));
    }

    @Test
    void aCalibrationStillPredictsTheRunThatItWasFittedTo() {
        JsonNode predicted = Invocation.in(
                        folder,
                        "run --json --output console --config " + REPORT + " --backend kind=sim,calibration="
                                + CALIBRATION)
                .curves();
        assertThat(predicted.at("/0/points/1/throughput").asDouble())
                .isCloseTo(
                        Invocation.read(REPORT)
                                .at("/curves/0/points/1/throughput")
                                .asDouble(),
                        withinPercentage(5));
    }
}
