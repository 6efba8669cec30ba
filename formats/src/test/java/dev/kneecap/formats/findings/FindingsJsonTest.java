package dev.kneecap.formats.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class FindingsJsonTest {
    private static final Latency P50 = Latency.parse("ttft_p50");
    private static final Latency P99 = Latency.parse("ttft_p99");
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    private static final Curve CURVE = new Curve(
            "=rate",
            Axis.RATE,
            Origin.SIMULATED,
            Origin.DERIVED,
            "poisson",
            List.of(
                    OperatingPoint.of(1, 10.0 / 3, P50, 100),
                    OperatingPoint.of(2, 20, P50, 150),
                    new OperatingPoint(
                            4,
                            19.5,
                            1.95,
                            Map.of(P50, 900.0, P99, INFINITY, Latency.parse("tpot"), 1e-7),
                            Set.of(P99),
                            Set.of(Caveat.FELL_BEHIND, Caveat.FAILURES),
                            0.25,
                            7L),
                    new OperatingPoint(8, null, null, Map.of(), Set.of(), Set.of(), null, null),
                    OperatingPoint.of(INFINITY, 21, P50, 5000)));

    private static List<Findings> findings(String latency, String slo) {
        return List.of(Findings.of(CURVE, Latency.parse(latency), List.of(Slo.parse(slo))));
    }

    @Test
    void holdsThePublicKeys() {
        JsonNode curve = FindingsJson.curves(findings("ttft", "ttft=120ms")).get(0);
        assertThat(curve.at("/latency").stringValue()).isEqualTo("ttft");
        assertThat(curve.at("/latency_statistic").stringValue()).isEqualTo("p50");
        assertThat(curve.at("/points/2/dominated_by").doubleValue()).isEqualTo(2);
        assertThat(curve.at("/points/2/latency_ms").doubleValue()).isEqualTo(900);
        assertThat(curve.at("/points/2/power").doubleValue()).isEqualTo(19.5 / 0.9);
        assertThat(curve.at("/peak/load").stringValue()).isEqualTo("Infinity");
        assertThat(curve.at("/found_the_wall").booleanValue()).isTrue();
        assertThat(curve.at("/capacity/load").doubleValue()).isEqualTo(1);
        assertThat(curve.at("/knees/power/knee").doubleValue()).isEqualTo(2);
        assertThat(curve.at("/knees/power/bracketed").booleanValue()).isTrue();
        assertThat(curve.at("/knees/segmented/status").stringValue()).isEqualTo("no_knee");
        assertThat(curve.at("/knees/saturation/knee").doubleValue())
                .isBetween(
                        curve.at("/knees/saturation/interval/0").doubleValue(),
                        curve.at("/knees/saturation/interval/1").doubleValue());
    }

    @Test
    void whatTheDataLacksIsNullWithAReason() {
        JsonNode curve = FindingsJson.curves(findings("e2e", "ttft_p95=1s")).get(0);
        assertThat(curve.get("capacity").isNull()).isTrue();
        assertThat(curve.get("capacity_reason").stringValue()).contains("no ttft_p95");
        assertThat(curve.at("/knees/power/knee").isNull()).isTrue();
        assertThat(curve.at("/knees/power/reason").stringValue()).contains("no e2e");
    }

    @Test
    void curvesSurviveJsonAndYaml() {
        JsonNode document = FindingsJson.document(findings("ttft_p99", "ttft=1s"));
        for (ObjectMapper mapper : List.of(new JsonMapper(), new YAMLMapper())) {
            JsonNode saved = mapper.readTree(mapper.writeValueAsString(document));
            assertThat(SavedCurves.ofReport(saved)).containsExactly(CURVE);
        }
    }

    @Test
    void refusesANewerFormatAndNamesADamagedValue() {
        ObjectNode document = FindingsJson.document(findings("ttft", "ttft=1s"));
        document.withObject("/curves/0/points/1").put("throughput", "fast");
        assertThatThrownBy(() -> SavedCurves.ofReport(document))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("curves[0]: points[1]: throughput must be a number");
        document.withObject("/metadata").put("kneecap_format", 2);
        assertThatThrownBy(() -> SavedCurves.ofReport(document)).hasMessageContaining("use a newer Kneecap");
    }

    @Test
    void theCsvHasARowForEachPoint() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        FindingsCsv.write(findings("ttft", "ttft=1s"), out);
        List<String> lines = out.toString(StandardCharsets.UTF_8).lines().toList();
        assertThat(lines).hasSize(6);
        assertThat(lines.get(3))
                .startsWith("'=rate,rate,simulated,derived,ttft_p50,4,19.5,1.95,900,")
                .endsWith(",dominated,2,-0.5,750,Infinity,false,7,fell_behind+failures");
    }
}
