package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.kernels.Team;
import dev.kneecap.reports.console.KernelTables;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class KernelsCommandTest {
    private static final String SMALL =
            "--quick --kernel attention --batch 2 --context 50 --shape heads=6,kv_heads=2,head_size=64";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    /** These runs assert no speed, so another JMH run on the machine does them no harm. */
    @BeforeAll
    static void ignoreOtherJmhRuns() {
        System.setProperty("jmh.ignoreLock", "true");
    }

    private int kernels(String arguments) {
        return Kneecap.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Stream.concat(
                                Stream.of(
                                        "kernels",
                                        "--output",
                                        folder.resolve("k.json").toString()),
                                Stream.of(arguments.split(" ", -1)))
                        .toArray(String[]::new));
    }

    @Test
    void timesTheCeilingsAndTheKernelsInForksAndKeepsJmhsJson() {
        int status = kernels(SMALL + " --kv-type BF16 --json --jvm-arg=-XX:MaxVectorSize=16");

        assertThat(status).as(err.toString()).isZero();
        JsonNode report = new JsonMapper().readTree(out.toString());
        assertThat(report.findValuesAsString("kernel")).containsExactly("bandwidth", "fma", "attention", "attention");
        assertThat(report.findValuesAsString("code_path")).endsWith("vector-128", "scalar");
        assertThat(Invocation.read(folder.resolve("k.json"))
                        .valueStream()
                        .map(row -> row.get("jvmArgs").toString().contains("MaxVectorSize")))
                .as("the ceilings are timed without the option")
                .containsExactly(false, false, true, true);
        JsonNode vector = report.at("/rows/2");
        double timeMs = vector.get("time_ms").asDouble();
        assertThat(report.at("/rows/3/kneecap_speedup").asDouble())
                .isEqualTo(report.at("/rows/3/time_ms").asDouble() / timeMs);
        assertThat(vector.get("gb_per_s").asDouble()).isCloseTo(2 * 50 * 512 / timeMs / 1e6, withinPercentage(1e-6));
        assertThat(vector.get("share_of_roofline").asDouble()).isPositive();

        KernelResults saved = JmhFile.read(folder.resolve("k.json"));
        assertThat(saved.rows().get(2).timeMs()).isEqualTo(timeMs);
        assertThat(KernelTables.results(saved, List.of()))
                .contains("attention (heads=6 kv_heads=2 head_size=64 block_size=128), cpu on 1 thread")
                .containsPattern("bf16 +50 +2 +scalar .*x\n");
        assertThat(folder.resolve("k.png")).isNotEmptyFile();
    }

    private Path jarOfThisBuild() throws URISyntaxException {
        Path home = Path.of(
                Team.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        if (!Files.isDirectory(home)) {
            return home;
        }
        Path jar = folder.resolve("other.jar");
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cf", jar.toString(), "-C", home.toString(), ".");
        return jar;
    }

    @Test
    void anotherBuildTakesTurnsAndGetsAResultOfItsOwn() throws URISyntaxException {
        int status = kernels("--quick --kernel rmsnorm --batch 8 --forks 1 --json --against " + jarOfThisBuild());

        assertThat(status).as(err.toString()).isZero();
        assertThat(err.toString()).contains("has the same code as this build");
        JsonNode against = new JsonMapper().readTree(out.toString()).get("against");
        assertThat(against.get("paired").asBoolean()).isTrue();
        assertThat(against.at("/changes/0/before_ms").asDouble())
                .isEqualTo(JmhFile.read(folder.resolve("k.against.json"))
                        .rows()
                        .get(2)
                        .timeMs())
                .isNotEqualTo(against.at("/changes/0/after_ms").asDouble());
    }

    @ParameterizedTest
    @CsvSource({"-XX:-UseFMA, no fused multiply-add", "-XX:NoSuchOption, Unrecognized VM option"})
    void aFailedForkGivesItsReasonAndNoFigures(String jvmArg, String reason) {
        assertThat(kernels(SMALL + " --jvm-arg=" + jvmArg)).isEqualTo(Kneecap.FAILED);
        assertThat(err.toString()).contains(reason).doesNotContain("\tat ");
        assertThat(out.toString()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--batch 1,0 | batch size must be at least 1",
                "--batch 2000000000 | batch size must be from 1 to 1024",
                "--context 0 | context must be at least 1",
                "--shape kv_heads=5 | among 5 KV heads",
                "--shape head_size=84 | head size must be a multiple of 16",
                "--shape depth=3 | has no size 'depth'",
                "--kernel product --shape inputs=100 | q8_0 needs a multiple of 32 inputs",
                "--kv-type fp8 | unknown format 'fp8'",
                "--kv-type q4_0 | a KV cache is f32, f16 or bf16",
                "--kernel gelu | unknown kernel 'gelu'",
                "--device tpu | unknown --device 'tpu'",
                "--threads 0 | threads must be at least 1",
                "--forks 0 | forks must be at least 1",
                "--against pom.xml | pom.xml is not a jar of Kneecap's kernels",
                "--ggml no-such-folder | must hold",
                "--batch 1000 --context 4000000 | limit of 1,000 GFLOP"
            })
    void badOptionsAreRefusedBeforeAnyTiming(String arguments, String message) {
        assertThat(kernels(arguments)).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString()).contains(message).doesNotContain("Timing");
    }
}
