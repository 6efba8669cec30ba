package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.kernels.cuda.driver.CudaDevice;
import dev.kneecap.reports.console.KernelTables;
import dev.kneecap.sim.cost.Step;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** {@code kernels --device cuda}, on the CPU stand-in for the driver, whose clock counts 0.25 ms for each launch. */
class KernelsOnCudaTest {
    private static final Path STAND_IN =
            Path.of("../kernels/target/stand-in/libcuda.so").toAbsolutePath();
    private static final String HEADS = "heads=2,kv_heads=1,head_size=64";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    private void useTheStandIn() {
        assumeTrue(Files.exists(STAND_IN.resolveSibling("cuda.h")), "needs g++ and nvcc");
        System.setProperty(CudaDevice.DRIVER, STAND_IN.toString());
        System.setProperty("jmh.ignoreLock", "true");
    }

    @AfterEach
    void forgetIt() {
        System.clearProperty(CudaDevice.DRIVER);
    }

    private int kneecap(String arguments) {
        return Kneecap.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments.split(" ", -1));
    }

    private Path python(String body) throws IOException {
        Path program = Files.writeString(folder.resolve("python"), "#!/bin/sh\n" + body);
        assertThat(program.toFile().setExecutable(true)).isTrue();
        return program;
    }

    @Test
    void reportsDeviceTimeBesideTheCeilingsAndABaseline() throws IOException {
        useTheStandIn();
        Path python = python("""
                if grep -q '"lengths":.100,10.'; then
                  echo 'a warning'
                  echo 'kneecap-result {"case": 0, "implementation": "torch", "path": "mock", "ms": [1, 2, 1.5]}'
                fi
                echo 'kneecap-result done'
                """);
        Path file = folder.resolve("k.json");
        int status =
                kneecap("kernels --device cuda --quick --kernel attention --batch 2 --context 100 --shape shortest=10,"
                        + HEADS + " --json --torch " + python + " --output " + file);

        assertThat(status).as(err.toString()).isZero();
        JsonNode report = new JsonMapper().readTree(out.toString());
        assertThat(report.get("platform").asString()).isEqualTo("a CPU stand-in (not a GPU)");
        assertThat(report.findValuesAsString("kernel")).containsExactly("bandwidth", "fma", "attention", "attention");
        assertThat(report.findValuesAsString("time_ms")).containsExactly("0.25", "0.25", "0.25", "1.5");
        assertThat(report.at("/rows/2/gb_per_s").asDouble()).isEqualTo(110 * 256 / 0.25 / 1e6);
        assertThat(report.at("/rows/2/code_path").asString()).isEqualTo("sm_90 overlapped");
        assertThat(report.at("/rows/3/kneecap_speedup").asDouble()).isEqualTo(6);
        assertThat(KernelTables.results(JmhFile.read(file), List.of()))
                .contains("on a CPU stand-in", "Ceiling: cuda copies", "shortest=10), cuda\n");
        assertThat(folder.resolve("k.png")).isNotEmptyFile();
        assertThat(kneecap("compare " + file + " " + file + " --fail-if-worse 5%"))
                .as(err.toString())
                .isZero();
    }

    /** JMH's own score is a thousand times the device's here, as it is for a real replay. */
    @Test
    void theSimulatorTakesALayersDeviceTime() throws IOException {
        String row = """
            {"jmhVersion": "1.37", "params": {"kernel": "layer", "implementation": "kneecap", "device": "cuda",
              "shape": "hidden=4096 ffn=14336 heads=32 kv_heads=8 head_size=128 block_size=16",
              "format": "bf16+bf16", "batch": "%d", "context": "%d", "threads": "1"},
             "primaryMetric": {"scoreUnit": "ms/op", "rawData": [[%d000]]},
             "secondaryMetrics": {"bytes": {"score": 1}, "flops": {"score": 1},
              "device_time": {"scoreUnit": "ms/op", "rawData": [[%<d]]}}}""";
        Path file = Files.writeString(
                folder.resolve("k.json"),
                List.of(row.formatted(1, 1000, 11), row.formatted(2, 1000, 12), row.formatted(2, 2000, 14))
                        .toString());

        double layers = 32 + 128_256.0 * 4096 / 218_103_808;
        assertThat(SimBackend.parse("kind=sim,kernels=" + file)
                        .deployment()
                        .cost()
                        .seconds(Step.decoding(2, 3000)))
                .isCloseTo(layers * 10e-3 + 32 * 3e-3, withinPercentage(1e-6));
    }

    @Test
    void checksEveryKernelWithoutTiming() {
        useTheStandIn();
        int status = kneecap(
                "kernels --device cuda --check --batch 9 --context 70 --kv-type bf16,f16 --shape hidden=96,ffn=160,vocabulary=1501,"
                        + HEADS);

        assertThat(status).as(err.toString()).isZero();
        assertThat(out.toString()
                        .lines()
                        .filter(line -> line.contains("is right"))
                        .map(line -> line.split(" ", -1)[0])
                        .distinct())
                .containsExactly("attention", "product", "rmsnorm", "rope", "swiglu", "argmax", "layer");
    }

    @Test
    void withNoDriverItSaysSoAndTimesNothing() {
        System.setProperty(CudaDevice.DRIVER, "libabsent.so");
        assertThat(kneecap("kernels --device cuda --output " + folder.resolve("k.json")))
                .isEqualTo(Kneecap.FAILED);
        assertThat(err.toString())
                .startsWith("kneecap: no NVIDIA driver was found")
                .hasLineCount(1);
        assertThat(out.toString()).isEmpty();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void whatDoesNotFitOrHasNoPyTorchIsRefusedBeforeAnyTiming() throws IOException {
        useTheStandIn();
        Path python = python("echo 'No module named torch' >&2; exit 1");
        assertThat(kneecap("kernels --device cuda --quick --torch " + python + " --kernel attention"))
                .isEqualTo(Kneecap.BAD_INPUT);
        assertThat(kneecap("kernels --device cuda --kernel attention --batch 64 --context 100000"))
                .isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString())
                .contains("No module named torch", "needs 26.2 GB")
                .doesNotContain("Timing");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cuda --format q4_0 | weights are bf16, not q4_0",
                "cuda --kv-type f32 | bf16 or f16, not f32",
                "cuda --batch 65 | from 1 to 64, not 65",
                "cuda --shape head_size=96 | head size must be a multiple of 64",
                "cuda --shape shortest=2000 | over the context of 1024",
                "cuda --kernel softmax | softmax: there is no such CUDA kernel",
                "cuda --threads 2 | --threads is for --device cpu",
                "cuda --check --json | times nothing",
                "cpu --torch python3 | are for --device cuda",
                "cpu --shape shortest=5 | has no size 'shortest'"
            })
    void badOptionsAreRefusedWithOrWithoutAGpu(String arguments, String message) {
        assertThat(kneecap("kernels --device " + arguments)).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString()).contains(message);
    }
}
