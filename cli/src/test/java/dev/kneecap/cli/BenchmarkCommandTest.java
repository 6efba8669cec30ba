package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class BenchmarkCommandTest {
    private static final String SIM =
            "benchmark run --backend kind=sim,max_num_seqs=32 --data prompt_tokens=128,output_tokens=128 ";

    @TempDir
    Path folder;

    private JsonNode file(String name) {
        return Invocation.read(folder.resolve(name));
    }

    private void succeeds(String line, Object... more) {
        Invocation invocation = Invocation.in(folder, line, more);
        assertThat(invocation.status()).as(invocation.err()).isZero();
    }

    @Test
    void autoTuneWritesAPairForEachPointAndItsAnswer() throws IOException {
        Files.writeString(folder.resolve("7__p40.json"), "left by an earlier run of the same name");
        Files.writeString(folder.resolve("77__p0.json"), "another run's");
        succeeds(SIM + "--auto-tune --outputs 7.dual_json --max-points 20");

        JsonNode ramp = file("7__ramp.json");
        int points = ramp.get("points_measured").asInt();
        assertThat(Invocation.filesIn(folder))
                .hasSize(2 * points + 4)
                .contains("7__satprobe.json", "7__p0.json", "7__p" + (points - 1) + ".full.json", "77__p0.json");
        assertThat(ramp.get("stop_reason").asString()).isEqualTo("converged");
        assertThat(ramp.at("/answer/requests_per_second").asDouble())
                .isCloseTo(ramp.get("probe_ceiling").asDouble(), withinPercentage(10));
        assertThat(file("7__p2.json").at("/benchmarks/0/config/seed").asInt()).isEqualTo(44);
        assertThat(file("7__p0.json").at("/benchmarks/0").has("requests")).isFalse();
        assertThat(file("7__p0.full.json").at("/benchmarks/0/requests/successful"))
                .hasSize(20);
    }

    @Test
    void anSlaOnTheConcurrencyAxisEndsAtTheBatchCap() {
        succeeds(SIM + "--auto-tune --axis concurrency --lower-bound 4.0 --sla-p99-ttft-ms 500 --sla-p95-tpot-ms 50");

        assertThat(file("benchmarks__ramp.json").get("sla_bracket").toString()).isEqualTo("[32.0,33.0]");
        assertThat(file("benchmarks__ramp.json").at("/answer/load").asInt()).isEqualTo(32);
    }

    @ParameterizedTest
    @CsvSource({"'', 42", "--random-seed 42, 43", "--random-seed 7 --no-seed-increment, 7"})
    void stagesVaryTheirSeedOnlyWhenOneIsGiven(String seedOptions, int secondSeed) {
        succeeds(
                SIM + seedOptions + " --stages",
                "[{\"rate\": 2, \"max_requests\": 60},\n {\"rate\": 8, \"max_seconds\": 30}]");

        assertThat(file("benchmarks__stage0.json")
                        .at("/benchmarks/0/metrics/request_totals/total")
                        .asInt())
                .isEqualTo(60);
        assertThat(file("benchmarks__stage1.json").at("/benchmarks/0/duration").asDouble())
                .isEqualTo(30);
        assertThat(file("benchmarks__stage1.json")
                        .at("/benchmarks/0/config/seed")
                        .asInt())
                .isEqualTo(secondSeed);
    }

    @Test
    void shareGptGivesTheSimulatorItsLengths() throws IOException {
        Path data = Files.writeString(
                folder.resolve("ShareGPT.json"),
                "[{\"conversations\": [{\"from\": \"human\", \"value\": \"one two three\"}, {\"from\": \"gpt\", \"value\": \"four five\"}]}]");
        succeeds(
                "benchmark --backend kind=sim --profile synchronous --max-requests 3 --outputs summary_json --data",
                data);

        assertThat(Invocation.filesIn(folder)).containsExactly("ShareGPT.json", "benchmarks.json");
        assertThat(file("benchmarks.json")
                        .at("/benchmarks/0/metrics/total_token_count/successful/total_sum")
                        .asInt())
                .isEqualTo(15);
    }

    @Test
    void progressIsPatchedInOrderAndEndsAtOneHundred() throws IOException {
        var calls = new CopyOnWriteArrayList<String>();
        var percents = new CopyOnWriteArrayList<Double>();
        HttpServer endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        endpoint.createContext("/", exchange -> {
            calls.add(exchange.getRequestMethod() + " " + exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().getFirst("Authorization"));
            percents.add(JsonMapper.shared()
                    .readTree(exchange.getRequestBody().readAllBytes())
                    .get("progress")
                    .asDouble());
            exchange.sendResponseHeaders(calls.size() == 1 ? 500 : 204, -1);
            exchange.close();
        });
        endpoint.start();
        try {
            Invocation run = Invocation.in(
                    folder,
                    SIM + "--auto-tune --multiplier 1000 --progress-auth s3cret --progress-url http://127.0.0.1:"
                            + endpoint.getAddress().getPort() + "/v2/state?a=1");

            assertThat(run.status()).isZero();
            assertThat(run.err())
                    .contains("a progress update failed (HTTP 500)")
                    .doesNotContain("s3cret");
            assertThat(calls).containsOnly("PATCH /v2/state?a=1 Bearer s3cret");
            assertThat(percents).isSorted().endsWith(100.0);
        } finally {
            endpoint.stop(0);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --auto-tune --profile constant             | exclude each other
            --auto-tune --lower-bound 0                | --lower-bound must be
            --auto-tune --lower-bound 9 --upper-bound 8 | must not exceed
            --auto-tune --max-points 0                 | --max-points must be
            --auto-tune --max-requests 10              | auto-tune sizes its own points
            --profile constant                         | --rate is required
            --profile constant --rate 1 --max-points 3 | --max-points does not apply
            --profile synchronous --max-error-rate 1   | --max-error-rate must be a fraction strictly
            --stages [{"rate":1,"seconds":5}]          | stage 1: 'seconds' is not supported
            --auto-tune --progress-url example         | --progress-url must be
            """)
    void badOptionsAreRefusedUnderTheirOwnNames(String options, String message) {
        Invocation refused = Invocation.in(folder, SIM + options);
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains(message);
    }
}
