package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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

    @ParameterizedTest
    @CsvSource({"--trials, 0, trials must be", "--output, s.csv, name a .json"})
    void refusesBadInput(String option, String value, String message) {
        Invocation refused = Invocation.of("validate", option, value);
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains(message);
    }
}
