package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.load.serve.SimulatedEndpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The commands against Kneecap's own server, over loopback. */
class LiveRunTest {
    private static final String SERVER = "kind=sim,model=llama-3.2-1b,gpu=h100,max_num_seqs=4";
    private static final String DATA = " --data prompt_tokens=64,output_tokens=32 ";
    private static SimulatedEndpoint server;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        server = SimulatedEndpoint.start(SimBackend.parse(SERVER).deployment(), "127.0.0.1", 0);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static String url() {
        return "http://127.0.0.1:" + server.port();
    }

    @Test
    void theWorstCaseHasNoRestartIfTheTokenizerIsNamed() {
        String line = "run --dry-run --json --backend kind=openai_http,target=" + url() + DATA
                + "--profile kind=concurrent,streams=2,16 --constraint kind=max_requests,count=96";
        assertThat(Invocation.in(folder, line + " --tokenizer model=some/model")
                        .json()
                        .get("max_requests")
                        .asInt())
                .isEqualTo(192);
    }

    @Test
    void countsWhatTheServerMadeAndNamesItsQueue() throws IOException {
        Invocation run = Invocation.in(
                folder,
                "run --backend kind=openai_http,api_key=sk-planted,target=" + url() + DATA
                        + "--profile kind=concurrent,streams=2,16 --constraint kind=max_requests,count=96 --output a.json --output a.yaml --output a.csv");

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.err()).startsWith("At most 2 points").contains("one restart", "288 requests, 27,648 tokens");
        assertThat(run.out().replaceAll("\\s+", " "))
                .contains("Measured: llama-3.2-1b", "at most 4 requests at once", "server's own queue");
        for (JsonNode point : Invocation.read(folder.resolve("a.json")).get("benchmarks")) {
            assertThat(point.at("/metrics/output_token_count/successful/total_sum")
                            .asInt())
                    .isEqualTo(point.at("/server/generated_tokens").asInt())
                    .isEqualTo(96 * 32);
            assertThat(point.at("/metrics/prompt_token_count/successful/mean").asDouble())
                    .isEqualTo(64);
        }
        for (String name : Invocation.filesIn(folder)) {
            assertThat(Files.readString(folder.resolve(name)) + run).doesNotContain("sk-planted");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    benchmark --backend kind=sim --auto-tune --max-concurrency 2 --sla-avg-ttft-ms 900000 | a point could not be measured
    run --profile kind=auto,max_concurrency=2,start=4 --slo ttft=1s                       | hid the server
    """)
    void aPointThatTheClientHeldDownIsNotBlamedOnTheServer(String line, String reason) {
        assertThat(Invocation.in(folder, line).out().replaceAll("\\s+", " "))
                .contains(reason, "Client limit")
                .doesNotContain("broke the SLA");
    }

    @Test
    void theTokenBudgetStopsARunCleanly() {
        JsonNode report = Invocation.in(
                        folder,
                        "run --json --max-total-tokens 1000 --profile kind=concurrent,streams=2,4 --backend target="
                                + url() + DATA)
                .json();

        assertThat(report.at("/metadata/status").asString()).isEqualTo("out_of_tokens");
        assertThat(report.get("benchmarks")).hasSize(1);
        assertThat(report.at("/benchmarks/0/server/prompt_tokens").asInt()
                        + report.at("/benchmarks/0/server/generated_tokens").asInt())
                .isEqualTo(960);
    }

    @Test
    void aServerThatIsNotThereFailsAtOnceAndWritesNothing() throws IOException {
        int port;
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        Invocation run = Invocation.in(folder, "run --backend target=http://127.0.0.1:" + port + DATA);

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).containsIgnoringCase("refused");
        assertThat(Invocation.filesIn(folder)).isEmpty();
    }

    @Test
    void gpustacksArgumentsGiveEveryKeyThatItReads() {
        Invocation run = Invocation.in(
                folder,
                "benchmark run --target " + url()
                        + " --auto-tune --axis concurrency --lower-bound 2.0 --upper-bound 4.0 --max-points 3 --max-total-seconds 60.0 --min-requests 10"
                        + " --sla-avg-ttft-ms 5000.0 --sample-requests 0 --outputs 12.dual_json --backend openai_http_error_detail --seed-increment"
                        + " --processor-args {\"trust_remote_code\":true} --random-seed 5 --warmup 0.1 --cooldown 0.1 --max-errors 50.0 --max-error-rate 0.99"
                        + " --detect-saturation --data-num-workers 0"
                        + " --backend-kwargs {\"timeout\":3600,\"request_handlers\":{\"/v1/chat/completions\":\"chat_completions_with_reasoning\"}}"
                        + " --data {\"prompt_tokens\":32,\"output_tokens\":8,\"turns\":2,\"prefix_buckets\":[{\"prefix_tokens\":16,\"prefix_count\":2}]}");
        assertThat(run.status()).as(run.err()).isZero();

        JsonNode point = Invocation.read(folder.resolve("12__p0.json")).at("/benchmarks/0");
        var numbers = new ArrayList<>(List.of(
                "/start_time",
                "/end_time",
                "/duration",
                "/config/strategy/streams",
                "/scheduler_state/end_processing_constraints/max_requests/metadata/max_requests",
                "/scheduler_state/end_processing_constraints/max_requests/metadata/processed_requests"));
        for (String time : List.of("start", "request_start", "measure_start", "measure_end", "request_end", "end")) {
            numbers.add("/scheduler_metrics/" + time + "_time");
        }
        for (String status : List.of("successful", "errored", "incomplete", "total")) {
            numbers.add("/metrics/request_totals/" + status);
            for (String metric : List.of(
                    "requests_per_second",
                    "request_concurrency",
                    "request_latency",
                    "prompt_token_count",
                    "output_token_count",
                    "time_to_first_token_ms",
                    "time_per_output_token_ms",
                    "inter_token_latency_ms",
                    "output_tokens_per_second",
                    "tokens_per_second",
                    "request_streaming_iterations_count",
                    "total_token_count",
                    "prompt_tokens_per_second",
                    "output_tokens_per_iteration",
                    "iter_tokens_per_iteration")) {
                Stream.of("mean", "median", "min", "max", "percentiles/p95", "percentiles/p99")
                        .forEach(figure -> numbers.add("/metrics/" + metric + "/" + status + "/" + figure));
            }
        }
        assertThat(numbers).allMatch(pointer -> point.at(pointer).isNumber());
        assertThat(point.at("/metrics/prompt_token_count/successful/max").asInt())
                .isGreaterThanOrEqualTo(16 + 32 + 8 + 32);
        assertThat(Invocation.read(folder.resolve("12__ramp.json")).propertyNames())
                .contains(
                        "stop_reason", "bracket_reason", "stopped_at", "probe_ceiling", "probe_relaxed", "probe_bound");
    }

    @Test
    void refusedRequestsKeepTheirDetailsInTheSummary() {
        Invocation run = Invocation.in(
                folder,
                "benchmark --target " + url()
                        + " --profile synchronous --max-requests 3 --sample-requests 0 --data prompt_tokens=8,output_tokens=200000");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("HTTP 400");
        JsonNode errored =
                Invocation.read(folder.resolve("benchmarks.json")).at("/benchmarks/0/requests_truncated/errored/0");
        assertThat(errored.at("/info/error").asString())
                .matches("HTTP 400: .*max_model_len.* \\(type=invalid_request_error, code=400\\)");
        assertThat(errored.propertyNames()).contains("input_metrics", "output_metrics");
    }

    @Test
    void ctrlCLeavesAValidReportAndExits130() throws Exception {
        Path report = folder.resolve("a.json");
        Process run = Subprocess.start(
                folder,
                "run --backend target=" + url()
                        + " --data prompt_tokens=8,output_tokens=8 --profile kind=concurrent,streams=1,2 --constraint kind=max_duration,seconds=0.5,600 --output "
                        + report);
        try {
            while (run.isAlive() && !Files.exists(report)) {
                Thread.sleep(50);
            }
            assertThat(Invocation.read(report).at("/metadata/status").asString())
                    .isEqualTo("running");
            // A process that was started in the background ignores SIGINT, and SIGTERM takes the same path.
            run.destroy();

            assertThat(run.waitFor(30, TimeUnit.SECONDS)).isTrue();
            assertThat(run.exitValue()).isEqualTo(130);
            assertThat(Invocation.read(report).at("/metadata/status").asString())
                    .isEqualTo("interrupted");
            assertThat(Invocation.read(report).at("/curves/0/points")).hasSize(1);
        } finally {
            run.destroyForcibly();
        }
    }
}
