package dev.kneecap.formats.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.findings.Findings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class ReportFileTest {
    private static final Curve CURVE = new Curve(
            "007",
            Axis.CONCURRENCY,
            Origin.SIMULATED,
            Origin.SIMULATED,
            null,
            List.of(OperatingPoint.of(1, 10, Latency.DEFAULT, 100), OperatingPoint.of(2, 2e21, Latency.DEFAULT, 1e-9)));

    @TempDir
    Path folder;

    private static ObjectNode report() {
        return FindingsJson.document(List.of(Findings.of(CURVE, Latency.DEFAULT, List.of())));
    }

    @Test
    void findsTheCurvesAmongTheOtherMembersOfALargeReport() {
        ObjectNode report = JsonNodeFactory.instance.objectNode();
        ArrayNode benchmarks = report.putArray("benchmarks");
        IntStream.range(0, 4000).forEach(_ -> benchmarks.addObject().put("curves", "x".repeat(1000)));
        report.setAll(report());
        new JsonMapper().writeValue(folder.resolve("run.txt"), report);
        new YAMLMapper().writeValue(folder.resolve("run.YML"), report);
        assertThat(ReportFile.read(folder.resolve("run.txt"))).contains(List.of(CURVE));
        assertThat(ReportFile.read(folder.resolve("run.YML"))).contains(List.of(CURVE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"load,ttft_ms\n1,2", "{\"load\": 1}\n{\"load\": 2}", "[{\"load\": 1}]", ""})
    void leavesTablesToTheirOwnReader(String content) throws IOException {
        assertThat(ReportFile.read(Files.writeString(folder.resolve("table"), content)))
                .isEmpty();
    }

    @Test
    void namesTheLineWhereAReportWasCutOff() throws IOException {
        Path file = Files.writeString(
                folder.resolve("cut.json"), report().toString().substring(0, 200));
        assertThatThrownBy(() -> ReportFile.read(file))
                .hasMessageStartingWith(file + ", line 1: cannot read the report");
    }
}
