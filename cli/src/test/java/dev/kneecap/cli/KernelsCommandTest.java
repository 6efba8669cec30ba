package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.jmh.kernels.AttentionTimer;
import dev.kneecap.jmh.kernels.KernelTiming;
import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.attention.AttentionShape;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class KernelsCommandTest {
    private static final String SMALL = "--quick --batch 2 --context 50 --heads 6 --kv-heads 2 --head-size 64";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    /** These runs assert no speed, so another JMH run on the machine does them no harm. */
    @BeforeAll
    static void ignoreOtherJmhRuns() {
        System.setProperty("jmh.ignoreLock", "true");
    }

    private int kernels(String arguments) {
        return Kneecap.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(("kernels " + arguments).split(" ", -1));
    }

    @Test
    void timesBothKernelsInForksAndSaysWhichCodeRan() {
        int status = kernels(SMALL + " --kv-type BF16 --json --jvm-arg=-XX:MaxVectorSize=16");

        assertThat(err.toString().lines()).containsExactly("Timing batch 2 (1 of 1)...");
        assertThat(status).isZero();
        JsonNode report = new JsonMapper().readTree(out.toString());
        assertThat(report.get("kv_type").asString()).isEqualTo("bf16");
        assertThat(report.findValuesAsString("code_path")).containsExactly("scalar", "vector-128");
        JsonNode vector = report.at("/rows/1");
        double timeMs = vector.get("time_ms").asDouble();
        assertThat(vector.get("speedup").asDouble())
                .isEqualTo(report.at("/rows/0/time_ms").asDouble() / timeMs);
        assertThat(vector.get("gb_per_s").asDouble()).isCloseTo(2 * 50 * 512 / timeMs / 1e6, withinPercentage(1e-6));
    }

    @Test
    void theTableHasARowForEachTiming() {
        KernelTiming row = new KernelTiming("vector", "vector-256", 4, 1.5, 0.025, 11.18, 44.7, 2666.7, 20.04, 0);
        AttentionShape shape = new AttentionShape(32, 8, 128, 128, Precision.F16);

        String table = KernelReport.of(shape, 1024, new AttentionTimer(false, 1, List.of()), List.of(row))
                .table();

        assertThat(table.replaceAll(" +", " "))
                .contains("32 query and 8 KV heads of 128; context 1,024; f16 KV")
                .contains("\n 4 vector-256 1.5000 0.0250 11.18 44.7 2,667 20.0x 0\n");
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
                "--context 0 | context must be at least 1",
                "--kv-heads 5 | among 5 KV heads",
                "--head-size 80 | head size must be a multiple of 32",
                "--kv-type fp8 | unknown --kv-type 'fp8'",
                "--forks 0 | forks must be at least 1",
                "--batch 2000000000 --context 2000000000 | limit of 100 GFLOP",
                "--batch 700000000 --context 1 --heads 1 --kv-heads 1 --head-size 32 | over half of this machine's"
            })
    void badOptionsAreRefusedBeforeAnyTiming(String arguments, String message) {
        assertThat(kernels(arguments)).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString()).contains(message).doesNotContain("Timing");
    }
}
