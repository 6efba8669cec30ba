package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidateCommandTest {
    @Test
    void printsTheMethodsSideBySideAndWritesItsFiles(@TempDir Path folder) throws IOException {
        Invocation run = Invocation.of(
                "validate", "--trials", 1, "--output", folder.resolve("s.png"), "--output", folder.resolve("s.json"));
        assertThat(run.out())
                .contains("Kneecap auto", "GuideLLM knee", "Benchmark Runner", "nanoserve power", "Kneedle")
                .doesNotContain("NaN");
        assertThat(Invocation.read(folder.resolve("s.json"))
                        .at("/scores/0/method")
                        .asString())
                .isEqualTo("Kneecap auto");
        assertThat(ImageIO.read(folder.resolve("s.png").toFile()).getWidth()).isPositive();
    }

    private static Path finder(Path folder, String body) throws IOException {
        return Files.writeString(folder.resolve("Last.java"), """
    import dev.kneecap.analysis.curve.Curve;
    import dev.kneecap.analysis.knee.Estimate;
    import dev.kneecap.analysis.validation.KneeFinder;
    import java.util.Optional;
    public class Last implements KneeFinder {
        public Optional<Estimate> find(Curve curve) { %s }
    }
    """.formatted(body));
    }

    @Test
    void scoresAFinderFromItsSourceAgainstGuideLlms(@TempDir Path folder) throws IOException {
        Path source = finder(folder, "return Optional.of(new Estimate(curve.points().getLast().load(), null));");
        assertThat(Invocation.of("validate", "--trials", 10, "--finder", source).out())
                .containsPattern("where there is none +100.0% +\\S+ +worse")
                .containsPattern("longer sweep +0.0% +\\S+ +worse");
    }

    @Test
    void theVerdictComesFirstAndTheOutputIsShort(@TempDir Path folder) throws IOException {
        Path source = finder(folder, "return Optional.of(new Estimate(30, null));");
        String out =
                Invocation.of("validate", "--trials", 10, "--finder", source).out();
        assertThat(out)
                .startsWith("Verdict on Last against GuideLLM segmented: worse.")
                .doesNotContain("better");
        assertThat(out.lines()).hasSizeLessThan(30);
    }

    @Test
    void aCompileErrorKeepsItsLines(@TempDir Path folder) throws IOException {
        Invocation refused = Invocation.of("validate", "--finder", finder(folder, "\treturn Optional.empty()"));
        assertThat(refused.err()).doesNotContain("?");
        assertThat(refused.err().lines().map(String::strip)).contains("^", "1 error");
    }

    @ParameterizedTest
    @CsvSource({
        "return 1;, Last.java:6: error",
        "return null;, returned null",
        "return find(curve);, Last.java:6: the finder threw",
        "return Optional.of(new Estimate(curve.points().get(99).load()~ null));, Last.java:6: the finder threw"
    })
    void namesTheLineOfAFaultInAFinder(String body, String message, @TempDir Path folder) throws IOException {
        Invocation refused =
                Invocation.of("validate", "--trials", 2, "--finder", finder(folder, body.replace('~', ',')));
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains(message).doesNotContain("\tat ");
    }

    @ParameterizedTest
    @CsvSource({
        "--finder, mine.py, a .java file",
        "--finder, None.java, no such file",
        "--trials, 0, trials must be",
        "--output, s.csv, use json or plot"
    })
    void refusesBadInput(String option, String value, String message) {
        Invocation refused = Invocation.of("validate", option, value);
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains(message);
    }
}
