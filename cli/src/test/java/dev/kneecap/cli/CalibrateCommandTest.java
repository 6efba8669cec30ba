package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.out.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class CalibrateCommandTest {
    private static final String SERVER =
            "kind=sim,model=qwen3-8b,gpu=l40s,max_num_seqs=64,max_num_batched_tokens=2048,kv_blocks=9000";
    private static final String DATA =
            "prompt_tokens=500,prompt_tokens_stdev=150,output_tokens=100,output_tokens_stdev=30";
    private static final String CONVOYS =
            "--profile kind=concurrent,streams=1,4,16,64 --constraint kind=max_duration,seconds=20 --data prompt_tokens=256,output_tokens=128";
    private static final String SWEEP = """
            axis,load,ttft_ms,tpot_ms
            concurrency,2,130,33
            concurrency,8,150,38
            concurrency,32,210,56
            """;

    @TempDir
    Path folder;

    private Invocation calibrate(String content, String name, Object... more) throws IOException {
        Path file = Files.writeString(folder.resolve(name), content);
        return Invocation.of(
                Stream.concat(Stream.of("calibrate", file, "--backend", SERVER, "--no-leave-one-out"), Stream.of(more))
                        .toArray());
    }

    private Path calibration() throws IOException {
        Path file = folder.resolve("cal.json");
        Invocation fit = calibrate(
                SWEEP,
                "sweep.csv",
                "--data",
                DATA,
                "--predict",
                "16,64",
                "--output",
                file,
                "--output",
                folder.resolve("cal.png"));
        assertThat(fit.status()).as(fit.err()).isZero();
        assertThat(fit.out()).contains("step_ms", "larger batches");
        return file;
    }

    private Invocation run(String backend, String streams) {
        return Invocation.in(
                folder,
                "run --json --data " + DATA + " --profile kind=concurrent,streams=" + streams,
                "--backend",
                backend);
    }

    @Test
    void runReproducesThePredictionsAndMarksWhatIsBeyondThem() throws IOException {
        Path file = calibration();
        assertThat(folder.resolve("cal.png")).isNotEmptyFile();
        JsonNode predicted = Invocation.read(file).at("/fit/points/2");
        assertThat(predicted.get("load").asInt()).isEqualTo(16);
        Invocation inside = run("kind=sim,calibration=" + file, "16");
        assertThat(inside.curves().at("/0/points/0/latencies_ms/tpot_mean").asDouble())
                .isCloseTo(predicted.at("/predicted/tpot_ms").asDouble(), withinPercentage(0.1))
                .isBetween(38.0, 56.0);
        assertThat(inside.err()).doesNotContain("outside");
        assertThat(run("kind=sim,calibration=" + file, "64").err())
                .contains("not supported by the calibration, at concurrency 64: larger batches");
        assertThat(run("kind=sim,gpu=h100,calibration=" + file, "16").err()).contains("another server");
        assertThat(SimBackend.parse("kind=sim,calibration=" + file)
                        .deployment()
                        .scheduler()
                        .kvBlocks())
                .isEqualTo(9000);
        assertThat(SimBackend.parse("kind=sim,gpu=h100,calibration=" + file)
                        .deployment()
                        .scheduler()
                        .kvBlocks())
                .isGreaterThan(20_000);
    }

    @Test
    void aReportBringsItsOwnDataAndLimits() {
        Path report = folder.resolve("report.json");
        Invocation.in(
                        folder,
                        "run --profile kind=poisson,rate=1,3,5 --constraint kind=max_requests,count=200 --json --data "
                                + DATA,
                        "--backend",
                        SERVER + ",engine=trtllm",
                        "--output",
                        report)
                .json();
        JsonNode fit = Invocation.of("calibrate", report, "--backend", SERVER.replace("kind=sim,", ""), "--json")
                .json()
                .get("fit");
        assertThat(fit.at("/leave_one_out_error/tpot/median").asDouble(1)).isLessThan(0.05);
        assertThat(fit.at("/error/throughput/worst").asDouble(1)).isLessThan(0.02);
    }

    private JsonNode fitOfASimulatedRun(String run, String backend) {
        Path report = folder.resolve("report.json");
        Invocation.in(folder, "run --json " + run, "--output", report).json();
        return Invocation.of("calibrate", report, "--backend", backend, "--no-leave-one-out", "--json")
                .json();
    }

    @Test
    void noTokenBudgetIsAdoptedWhereTheDefaultFits() {
        JsonNode fit = fitOfASimulatedRun(CONVOYS, "model=llama-3.1-8b");

        assertThat(fit.get("server").propertyNames()).containsExactly("gpu", "engine");
        assertThat(fit.get("notes").toString())
                .contains("measure with varied lengths")
                .doesNotContain("max_num_batched_tokens");
    }

    /** On known servers, keeping the default instead about doubles the error in capacity. */
    @Test
    void aDoubtfulTokenBudgetIsUsedButCalledUnknownAndTheDefaultStaysARival() {
        JsonNode fit =
                fitOfASimulatedRun(CONVOYS + " --backend kind=sim,max_num_batched_tokens=2048", "model=llama-3.1-8b");

        assertThat(fit.at("/server/max_num_batched_tokens").asInt()).isEqualTo(2048);
        assertThat(fit.get("notes").toString())
                .contains("max_num_batched_tokens is unknown: 2048")
                .doesNotContain("was inferred");
        assertThat(fit.get("rivals").findValues("max_num_batched_tokens"))
                .map(JsonNode::asInt)
                .contains(8192);
    }

    @Test
    void theLuckOfShortPointsCancelsAndTheServersOwnGaugesGiveItsPool() {
        JsonNode fit = fitOfASimulatedRun(
                "--profile kind=auto,max_point_requests=60,max_points=3 --slo ttft_p95=1s --backend " + SERVER
                        + " --data " + DATA,
                "model=qwen3-8b,gpu=l40s");
        assertThat(fit.at("/fit/error/throughput/worst").asDouble(1)).isLessThan(0.01);
        assertThat(fit.at("/fit/error/ttft_p95/worst").asDouble(1)).isLessThan(0.05);
        double catalogue = SimBackend.parse("model=qwen3-8b,gpu=l40s")
                .deployment()
                .scheduler()
                .kvBlocks();
        assertThat(catalogue * fit.at("/terms/kv_pool_factor").asDouble()).isCloseTo(9000, withinPercentage(3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ",output_tokens=400"})
    void whereTheModelEndedItsRepliesTheMeasuredLengthsAreUsed(String asked) {
        Path report = folder.resolve("report.json");
        Invocation.in(
                        folder,
                        "run --json --profile kind=concurrent,streams=2,16 --constraint kind=max_duration,seconds=20 --data "
                                + DATA,
                        "--output",
                        report)
                .json();
        ObjectNode saved = (ObjectNode) Invocation.read(report);
        saved.withObject("/config/spec")
                .putArray("data")
                .add(RunOptions.parse("--data", "prompt_tokens=500" + asked, "kind"));
        AtomicFile.write(report, OutputFiles.json(saved));
        JsonNode fit = Invocation.of("calibrate", report, "--no-leave-one-out", "--json")
                .json();
        assertThat(fit.at("/notes/0").asString()).contains("output_tokens_stdev=");
        assertThat(fit.at("/support/output_tokens").asDouble()).isCloseTo(100, withinPercentage(10));
    }

    @Test
    void aPoorFitStaysMarked() throws IOException {
        Path file = folder.resolve("cal.json");
        String impossible =
                "axis,load,tpot_ms\nconcurrency,2,90\nconcurrency,4,60\nconcurrency,8,40\nconcurrency,16,25\n";
        assertThat(calibrate(impossible, "sweep.csv", "--data", DATA, "--output", file)
                        .out())
                .contains("The fit misses TPOT");
        assertThat(run("kind=sim,calibration=" + file, "4").err()).contains("did not reproduce the measured tpot");
    }

    /** A file of version 1, as users have stored it. */
    @Test
    void aStoredCalibrationKeepsItsMeaning() throws IOException {
        String stored = """
                {"kneecap_calibration": 1,
                 "model": {"name": "tiny", "config": {"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 64,
                   "num_attention_heads": 4, "intermediate_size": 128, "vocab_size": 1000, "max_position_embeddings": 8192}},
                 "server": {"gpu": "a100", "engine": "vllm", "max_num_seqs": 4},
                 "terms": {"step_ms": 20, "token_us": 0.001, "context_token_ns": 0.001, "sequence_us": 1000, "request_ms": 5},
                 "support": {"least_batch": 1, "most_batch": 4, "prompt_tokens": 500, "output_tokens": 100}}""";
        Path file = Files.writeString(folder.resolve("stored.json"), stored);
        assertThat(run("kind=sim,calibration=" + file, "40")
                        .curves()
                        .at("/0/points/0/latencies_ms/tpot_mean")
                        .asDouble())
                .isCloseTo(20 + 4, within(0.1));

        Map.of(
                        stored.replace("tion\": 1", "tion\": 2"),
                        "version 2",
                        stored.replace("\"step_ms\": 20", "\"step_ms\": -1"),
                        "step_ms must be",
                        stored.substring(0, 90),
                        "not a calibration",
                        "{}",
                        "not a calibration")
                .forEach((content, message) -> {
                    assertThatCode(() -> Files.writeString(file, content)).doesNotThrowAnyException();
                    Invocation refused = run("kind=sim,calibration=" + file, "4");
                    assertThat(refused.status()).isEqualTo(2);
                    assertThat(refused.err()).contains("stored.json", message);
                });
    }

    @Test
    void aSettingNeedsItsLoadAndALogNeedsNothing() throws IOException {
        String bySetting =
                "axis,load,output_tokens_per_s\nmax_num_seqs,2,60\nmax_num_seqs,8,210\nmax_num_seqs,32,560\n";
        assertThat(calibrate(bySetting, "seqs.csv", "--data", DATA).err()).contains("--profile is required");
        assertThat(calibrate(bySetting, "seqs.csv", "--data", DATA, "--profile", "kind=burst,requests=300", "--json")
                        .json()
                        .at("/fit/error/throughput/worst")
                        .asDouble(1))
                .isLessThan(0.03);

        String log = "arrival_s,input_tokens,output_tokens,ttft_ms,e2e_ms\n"
                + IntStream.range(0, 24)
                        .mapToObj(id -> 10 * id + ",500,101,120,4120\n")
                        .collect(Collectors.joining());
        assertThat(calibrate(log, "log.csv", "--json")
                        .json()
                        .at("/terms/step_ms")
                        .asDouble())
                .isCloseTo(40, within(1.0));
        assertThat(calibrate(log.replace("\n30,500,101,120", "\n30,500,101,5000"), "log.csv")
                        .err())
                .contains("line 5", "before the first");
        assertThat(calibrate(log.replace("e2e_ms", "other"), "log.csv").err()).contains("needs a column", "e2e_ms");
    }

    @Test
    void whatWouldGiveAWrongFitOrLoseAFileIsRefused() throws IOException {
        assertThat(calibrate(SWEEP, "sweep.csv").err()).contains("--data is required");
        assertThat(calibrate(SWEEP.replace("axis,", "").replace("concurrency,", ""), "sweep.csv", "--data", DATA)
                        .err())
                .contains("--axis");
        assertThat(calibrate(SWEEP, "sweep.csv", "--data", DATA, "--profile", "kind=poisson")
                        .err())
                .contains("does not fit the file");
        assertThat(calibrate(SWEEP, "sweep.csv", "--data", "prompt_tokens=50000,output_tokens=5")
                        .err())
                .contains("max_model_len");
        assertThat(calibrate(SWEEP, "sweep.json", "--data", DATA, "--output", folder.resolve("sweep.json"))
                        .err())
                .contains("is an input");
    }

    @Test
    void withNoDataACalibrationServesTheLengthsThatItWasMadeWith() throws IOException {
        JsonNode run = Invocation.in(
                        folder,
                        "run --json --profile kind=concurrent,streams=8",
                        "--backend",
                        "kind=sim,calibration=" + calibration())
                .curves()
                .at("/0/runs/0");

        assertThat(run.get("input_tokens").asDouble()).isCloseTo(500, withinPercentage(5));
        assertThat(run.get("output_tokens").asDouble()).isCloseTo(100, withinPercentage(5));
    }
}
