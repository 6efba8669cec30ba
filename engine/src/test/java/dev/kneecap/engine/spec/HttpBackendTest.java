package dev.kneecap.engine.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.OptionText;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.load.client.config.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpBackendTest {
    private static HttpBackend read(String text, boolean targetGiven) {
        return new Fields("--backend", OptionText.parse(text, "kind"))
                .read(fields -> HttpBackend.read(fields, targetGiven, "sk-env", true));
    }

    /** Reading the options opens no connection. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            target=https://llm.example                | true  | Bearer sk-env
            target=http://localhost:8000/v1           | true  | Bearer sk-env
            target=http://[::1]:8000                  | true  | Bearer sk-env
            target=http://llm.example                 | true  |
            target=http://127.0.0.1.example           | true  |
            target=https://llm.example                | false |
            target=http://llm.example,api_key=0123    | false | Bearer 0123
            """)
    void theEnvironmentsKeyGoesOnlyWhereItIsSafe(String text, boolean targetGiven, String header) {
        HttpBackend backend = read(text, targetGiven);

        assertThat(backend.client().headers().get("Authorization"))
                .isEqualTo(header == null ? null : new Secret(header));
        assertThat(backend.keyWithheld() == null).isEqualTo(header != null);
    }

    @Test
    void aSavedReportHoldsNoSecretAndAsksForItAgain(@TempDir Path folder) throws IOException {
        RunSpec spec = RunSpec.of(new RunOptions()
                .backend(
                        "target=https://llm.example,api_key=sk-1,extras.headers.X-Id=sk-2,extras.params.q=sk-3,extras.body.a.access_token=sk-4,extras.body.top_k=5")
                .data("prompt_tokens=5"));
        Path saved = Files.writeString(folder.resolve("report.json"), "{\"config\": " + spec.config() + "}");

        assertThat(spec.toString()).doesNotContain("sk-1", "sk-2", "sk-3");
        assertThat(spec.config().toString()).doesNotContain("sk-").contains("\"top_k\":5");
        assertThatThrownBy(() -> RunSpec.of(new RunOptions().config(saved.toString())))
                .hasMessageContaining("extras.headers.X-Id was left out");
    }

    @Test
    void guideLlmsOwnSavedReportReruns() {
        String folder = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!folder.isBlank(), "no field data");
        RunSpec spec =
                RunSpec.of(new RunOptions().config(folder + "/results/guidellm/v0.7-two-points-mock-server.json"));

        assertThat(spec.worstCase()).isNotEmpty().allMatch(plan -> plan.load() instanceof Load.Concurrent);
        assertThat(spec.template().timing().warmUp().fraction()).isEqualTo(0.25);
    }
}
