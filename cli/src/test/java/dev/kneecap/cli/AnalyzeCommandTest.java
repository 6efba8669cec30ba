package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class AnalyzeCommandTest {
    private static final String TABLE = """
            load,output_tokens_per_s,ttft_ms,e2e_ms
            1,100,50,1000
            2,200,55,1000
            4,400,200,1050
            8,410,900,2000
            16,405,2900,4000
            """;

    @TempDir
    Path folder;

    private Path table;

    private static Invocation analyze(Object... arguments) {
        return Invocation.of(
                Stream.concat(Stream.of("analyze"), Stream.of(arguments)).toArray());
    }

    @BeforeEach
    void writeTable() throws IOException {
        table = Files.writeString(folder.resolve("sweep.csv"), TABLE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"saved.json", "saved.yaml"})
    void aSavedReportAnswersAnotherQuestionAsItsTableDoes(String name) {
        Path saved = folder.resolve(name);
        JsonNode byTtft = analyze(table, "--json", "--output", saved).curves();
        assertThat(byTtft.at("/0/knees/power/knee").doubleValue()).isEqualTo(2);

        JsonNode byE2e =
                analyze(saved, "--json", "--latency", "e2e", "--slo", "ttft=1s").curves();
        assertThat(byE2e.at("/0/knees/power/knee").doubleValue()).isEqualTo(4);
        assertThat(byE2e.at("/0/capacity/load").doubleValue()).isEqualTo(8);
        assertThat(byE2e)
                .isEqualTo(analyze(table, "--json", "--latency", "e2e", "--slo", "ttft=1s")
                        .curves());
    }

    @Test
    void mapsHeadersAndNamesTheAxis() throws IOException {
        Files.writeString(table, TABLE.replace("load", "threads"));
        assertThat(analyze(table, "--column", "load=threads", "--axis", "concurrency")
                        .out())
                .contains("concurrency 2 is the best trade");
    }

    @Test
    void sweepsOfOneNameInTwoFilesStayApart() throws IOException {
        Path other =
                Files.copy(table, Files.createDirectory(folder.resolve("b")).resolve("sweep.csv"));
        assertThat(analyze(table, other, "--json", "--sweep", "sweep").curves().findValuesAsString("name"))
                .containsExactly(table + ": sweep", other + ": sweep");
    }

    @Test
    void aChartThatCannotBeDrawnCostsNoOtherFile() {
        Invocation result = analyze(
                table, "--latency", "tpot", "--output", folder.resolve("a.png"), "--output", folder.resolve("a.csv"));
        assertThat(result.status()).isEqualTo(Kneecap.FAILED);
        assertThat(result.out()).contains("Saturation knee");
        assertThat(result.err()).contains("cannot write " + folder.resolve("a.png"));
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("sweep.csv", "a.csv");
    }

    @Test
    void neverOverwritesItsInput() throws IOException {
        Invocation result = analyze(table, "--output", Files.createSymbolicLink(folder.resolve("link.csv"), table));
        assertThat(result.status()).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(table).hasContent(TABLE);
    }

    @ParameterizedTest
    @CsvSource({
        "--slo, ttft=5, --slo: 'ttft=5' is not an SLO",
        "--latency, itl, --latency: unknown",
        "--sweep, swe, try sweep"
    })
    void badOptionsNameTheirCause(String option, String value, String message) {
        Invocation result = analyze(table, option, value);
        assertThat(result.status()).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(result.err()).contains(message);
        assertThat(result.out()).isEmpty();
    }
}
