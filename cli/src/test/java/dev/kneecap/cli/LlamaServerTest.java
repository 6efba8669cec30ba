package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A real server with a tiny model. The system properties name the two; without them the test is skipped. */
class LlamaServerTest {
    private static final int SLOTS = 4;

    @Test
    @Timeout(240)
    void ttftJumpsJustPastTheSlotCountBecauseOfTheServersQueue(@TempDir Path folder) throws Exception {
        String program = System.getProperty("kneecap.llamaServer", "");
        String model = System.getProperty("kneecap.llamaModel", "");
        assumeTrue(!program.isBlank() && !model.isBlank(), "kneecap.llamaServer and kneecap.llamaModel are not set");
        int port;
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        Path log = folder.resolve("server.log");
        Process server = new ProcessBuilder(
                        program,
                        "-m",
                        model,
                        "--host",
                        "127.0.0.1",
                        "--port",
                        "" + port,
                        "--alias",
                        "tiny",
                        "-t",
                        "1",
                        "--parallel",
                        "" + SLOTS,
                        "-c",
                        "4096",
                        "--metrics",
                        "--no-webui",
                        "--cache-ram",
                        "0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            while (server.isAlive()
                    && !Files.readString(log, StandardCharsets.ISO_8859_1).contains("listening on")) {
                Thread.sleep(100);
            }
            Invocation run = Invocation.in(
                    folder,
                    "run --backend target=http://127.0.0.1:" + port
                            + " --data prompt_tokens=64,output_tokens=96,output_tokens_min=64,output_tokens_max=128"
                            + " --profile kind=concurrent,streams=2,4,6 --constraint kind=max_requests,count=30 --output a.json");

            assertThat(run.status()).as(run.err()).isZero();
            JsonNode report = Invocation.read(folder.resolve("a.json"));
            assertThat(report.at("/curves/0/points/2/latency_ms").asDouble())
                    .isGreaterThan(
                            3 * report.at("/curves/0/points/1/latency_ms").asDouble());
            assertThat(run.out().replaceAll("\\s+", " "))
                    .contains("at most 4 requests at once: at concurrency 6", "server's own queue");
            for (JsonNode point : report.get("benchmarks")) {
                assertThat(point.at("/metrics/request_totals/successful").asInt())
                        .isEqualTo(30);
                assertThat(point.at("/metrics/output_token_count/total/total_sum")
                                .asDouble())
                        .isCloseTo(point.at("/server/generated_tokens").asDouble(), within(0.01));
            }
        } finally {
            server.destroyForcibly().waitFor();
        }
    }
}
