package dev.kneecap.formats.results;

import static dev.kneecap.formats.results.Samples.closed;
import static dev.kneecap.formats.results.Samples.curve;
import static dev.kneecap.formats.results.Samples.guideLlm;
import static dev.kneecap.formats.results.Samples.guideLlmBenchmark;
import static dev.kneecap.formats.results.Samples.loads;
import static dev.kneecap.formats.results.Samples.ms;
import static dev.kneecap.formats.results.Samples.read;
import static dev.kneecap.formats.results.Samples.vllm;
import static dev.kneecap.formats.results.Samples.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.formats.findings.FindingsJson;
import dev.kneecap.formats.findings.SavedSweeps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class ToolFormatsTest {
    private static final String STREAMS = "\"type_\": \"concurrent\", \"streams\": 4";

    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return write(folder, "result.txt", text);
    }

    private OperatingPoint point(String text) throws IOException {
        return curve(file(text)).points().getFirst();
    }

    @Test
    void guideLlmsTpotAndSecondsAreConvertedAndCutOffStreamsCount() throws IOException {
        Sweep sweep = read(file(guideLlm(
                        "prompt_tokens=9,output_tokens=50,random_seed=3", guideLlmBenchmark(STREAMS, 0, "{}"))))
                .sweeps()
                .getFirst();

        OperatingPoint point = sweep.curve().points().getFirst();
        assertThat(point.load()).isEqualTo(4);
        assertThat(point.throughput()).isEqualTo(107);
        assertThat(ms(point, "tpot_mean")).isEqualTo(20);
        assertThat(ms(point, "e2e_p50")).isEqualTo(1100);
        assertThat(point.unsupported()).containsExactly(Latency.parse("ttft_p99"));
        assertThat(sweep.setup().workload()).containsEntry("data", "output_tokens=50,prompt_tokens=9");
        assertThat(sweep.setup().server()).containsEntry("target", "gpu:8000");
    }

    @Test
    void failuresReachThePercentilesAndTheirTokensDoNotCount() throws IOException {
        OperatingPoint point = point(guideLlm("x", guideLlmBenchmark(STREAMS, 8, "")));

        assertThat(point.throughput()).isEqualTo(105);
        assertThat(ms(point, "ttft_p90")).isEqualTo(250);
        assertThat(ms(point, "ttft_p99")).isInfinite();
        assertThat(point.caveats()).containsExactly(Caveat.FAILURES);
    }

    @Test
    void aSweepsThroughputPointIsUnthrottledAndYamlReadsLikeJson() throws IOException {
        String json = guideLlm(
                "x",
                Stream.of(
                                "\"type_\": \"synchronous\"",
                                "\"type_\": \"throughput\"",
                                "\"type_\": \"poisson\", \"rate\": 2")
                        .map(strategy -> guideLlmBenchmark(strategy, 0, ""))
                        .toArray(String[]::new));
        Curve curve = curve(file(json));

        assertThat(loads(curve)).containsExactly(2.0, Double.POSITIVE_INFINITY);
        assertThat(curve.arrivals()).isEqualTo("poisson");
        assertThat(curve(write(
                        folder,
                        "result.yaml",
                        new YAMLMapper().writeValueAsString(JsonMapper.shared().readTree(json)))))
                .isEqualTo(curve);
    }

    @Test
    void moreRequestsThanMayBeHeldAreStreamedPast() throws IOException {
        String requests = "{\"a\": 1, \"b\": [1, 2, 3, 4, 5, 6, 7, 8, 9]},".repeat(250_000) + "{}";

        assertThat(point(guideLlm("x", guideLlmBenchmark(STREAMS, 0, requests))).throughput())
                .isEqualTo(107);
    }

    @Test
    void theFirstGuideLlmIsSummedUpFromItsRequests() throws IOException {
        OperatingPoint point = point("""
                {"benchmarks": [{"args": {"mode": "constant"}, "benchmarks": [{"mode": "asynchronous", "rate": 0.5, "errors": [],
                 "results": [{"start_time": 10, "end_time": 12, "first_token_time": 0.2, "output_token_count": 10},
                             {"start_time": 12, "end_time": 14, "first_token_time": 0.4, "output_token_count": 21}]}]}]}""");

        assertThat(point.throughput()).isEqualTo(31 / 4.0);
        assertThat(ms(point, "ttft_mean")).isCloseTo(300, within(1e-9));
        assertThat(ms(point, "tpot_mean")).isCloseTo((200 + 80) / 2.0, within(1e-9));
    }

    @Test
    void guideLlmsOldCsvHasOneHeaderRow() throws IOException {
        String summary =
                "Successful %1$s mean,Successful %1$s median,Successful %1$s std dev,\"Successful %1$s [min, 0.1]\",";
        OperatingPoint point = point("Type,Successful Requests," + summary.formatted("Requests per second")
                + summary.formatted("Time to first token ms") + """
                Total Output tokens per second mean,Median,Std dev,Percentiles,Args
                generative_benchmark,500,2,2,0,[],30,25,1,"[1, 2, 3, 4, 5, 6, 40, 50, 60, 70, 99]",210,0,0,[],"{""strategy"": {""type_"": ""constant"", ""rate"": 2.004}}"
                """);

        assertThat(point.load()).isEqualTo(2.004);
        assertThat(point.throughput()).isEqualTo(210);
        assertThat(List.of(ms(point, "ttft_p50"), ms(point, "ttft_p95"))).containsExactly(25.0, 60.0);
    }

    @Test
    void guideLlmsNewCsvHasThreeAndASpreadsheetMayHaveSavedIt() throws IOException {
        Curve curve = curve(file("""
                My runs
                Run Info;Run Info;Benchmark;Request Counts;Token Throughput;Token Throughput;Token Throughput;Token Throughput;Runtime Info;Runtime Info
                Run Index;Profile;Strategy;Successful;Successful Output Tokens/Sec;Successful Output Tokens/Sec;Successful Output Tokens/Sec;Successful Output Tokens/Sec;Metadata;Arguments
                ;;;;Mean;Median;Std Dev;Percentiles;;
                0;"{""streams"": [2, 8]}";concurrent;40;49,5;1;1;[];guidellm_version;{}
                1;"{""streams"": [2, 8]}";concurrent;90;181,25;1;1;[];guidellm_version;{}
                """));

        assertThat(loads(curve)).containsExactly(2.0, 8.0);
        assertThat(curve.points()).extracting(OperatingPoint::throughput).containsExactly(49.5, 181.25);
    }

    @Test
    void vllmsImpossibleFiguresAreNamedAndKeptOut() throws IOException {
        Results results = read(file(
                vllm("\"request_rate\": 2, \"median_ttft_ms\": -4, \"p99_ttft_ms\": NaN, \"median_e2el_ms\": 0", 256)));

        assertThat(results.sweeps().getFirst().curve().points().getFirst().latenciesMs())
                .isEqualTo(Map.of(
                        Latency.parse("ttft_mean"),
                        60.0,
                        Latency.parse("ttft_p999"),
                        95.0,
                        Latency.parse("tpot_mean"),
                        10.0));
        assertThat(results.notes())
                .singleElement()
                .asString()
                .contains("result.txt", "rate 2", "ttft_p50_ms -4", "ttft_p99_ms NaN");
    }

    @Test
    void aiPerfsUnitsAndPhasesAreRead() throws IOException {
        OperatingPoint point = point("""
                {"request_latency": {"unit": "sec", "avg": 2, "p50": 1.5}, "time_to_first_token": {"unit": "us", "avg": 9000},
                 "request_count": {"avg": 80}, "output_token_throughput": {"avg": 300},
                 "input_config": {"phases": [{"name": "warmup", "concurrency": 1}, {"name": "profiling", "concurrency": 16}]}}""");

        assertThat(point.load()).isEqualTo(16);
        assertThat(List.of(ms(point, "e2e_p50"), ms(point, "ttft_mean"))).containsExactly(1500.0, 9.0);
    }

    @ParameterizedTest
    @CsvSource({"0.005, 10", "0.0102, 10.2"})
    void inferencePerfsTpotIsTakenOnlyIfItIsPerToken(String stated, double ms) throws IOException {
        OperatingPoint point = point("""
                {"load_summary": {"requested_rate": 3}, "successes": {"count": 90, "output_len": {"mean": 101},
                 "throughput": {"output_tokens_per_sec": 303, "requests_per_sec": 3}, "latency": {"request_latency": {"mean": 1.25},
                 "time_to_first_token": {"mean": 0.25}, "time_per_output_token": {"mean": %s}}}}""".formatted(stated));

        assertThat(ms(point, "tpot_mean")).isCloseTo(ms, within(1e-9));
    }

    @ParameterizedTest
    @CsvSource({"0.01, 0.05, ''", "9, 0.05, client_limited", "9, 1.4, fell_behind"})
    void aWaitInInferencePerfsClientIsBlamedOnWhoeverWasFull(String delay, String ttft, String caveat)
            throws IOException {
        Sweep sweep = read(file("""
        {"load_summary": {"requested_rate": 50, "schedule_delay": {"mean": %s}},
         "successes": {"count": 3000, "prompt_tokens": {"mean": 500}, "throughput": {"output_tokens_per_sec": 4900, "requests_per_sec": 49},
          "latency": {"request_latency": {"mean": 2}, "time_to_first_token": {"mean": %s, "min": 0.04}}}}""".formatted(delay, ttft))).sweeps().getFirst();

        assertThat(sweep.curve().points().getFirst().caveats().stream()
                        .map(Caveat::key)
                        .collect(Collectors.joining()))
                .isEqualTo(caveat);
        assertThat(sweep.lengths().input()).isEqualTo(500);
    }

    @Test
    void streamsThatWereCutOffShowThatTheLoadWasReached() throws IOException {
        String benchmark = guideLlmBenchmark(STREAMS.replace("4", "105"), 0, "");

        assertThat(point(guideLlm("x", benchmark)).caveats()).containsExactly(Caveat.TOO_SHORT);
        assertThat(point(guideLlm("x", benchmark.replace("105", "200"))).caveats())
                .contains(Caveat.CLIENT_LIMITED);
    }

    @Test
    void aFewFailuresMoveThePercentilesThatTheyDoNotReach() throws IOException {
        OperatingPoint point = point(vllm("\"completed\": 960, \"p95_ttft_ms\": 70, \"p90_ttft_ms\": 60", 256));

        // With 4% failed, 95% of all the requests are 98.96% of the successes.
        assertThat(ms(point, "ttft_p95")).isBetween(89.0, 90.0);
        assertThat(ms(point, "ttft_p90")).isBetween(66.0, 68.0);
        assertThat(ms(point, "ttft_p50")).isEqualTo(50);
    }

    @Test
    void sgLangsFailuresAreInItsDetailsAndItsReplayShowsNoRate() throws IOException {
        OperatingPoint point = point("""
        {"request_rate": "trace", "total_output_tokens_retokenized": 18, "output_throughput": 9, "duration": 2, "completed": 2,
         "output_lens": [9, 0, 9, 0]}""");

        assertThat(point.caveats()).contains(Caveat.FAILURES, Caveat.UNVERIFIED);
    }

    @Test
    void batchedBenchGivesABurstCurveForEachPairOfLengths() throws IOException {
        List<Sweep> sweeps = read(file("""
                main: n_kv_max = 2048, n_batch = 2048, is_pp_shared = 0
                |    PP |     TG |    B |   N_KV |   T_PP s | S_PP t/s |   T_TG s | S_TG t/s |      T s |    S t/s |
                |-------|--------|------|--------|----------|----------|----------|----------|----------|----------|
                |   100 |     50 |    1 |    150 |    0.500 |   200.00 |    2.000 |    25.00 |    2.500 |    60.00 |
                |   100 |     50 |    4 |    600 |    1.500 |   266.67 |    2.500 |    80.00 |    4.000 |   150.00 |
                |   200 |     50 |    1 |    250 |    1.000 |   200.00 |    2.000 |    25.00 |    3.000 |    83.33 |
                llama_perf_context_print: load time = 1 ms
                """)).sweeps();

        assertThat(sweeps)
                .extracting(Sweep::name)
                .containsExactly(
                        "result (output_tokens=50,prompt_tokens=100)", "result (output_tokens=50,prompt_tokens=200)");
        OperatingPoint four = sweeps.getFirst().curve().points().getLast();
        assertThat(List.of(four.throughput(), ms(four, "ttft_mean"), ms(four, "tpot_mean")))
                .containsExactly(50.0, 1500.0, 50.0);
        assertThat(point("""
                {"n_kv_max": 9, "pp": 100, "tg": 50, "pl": 4, "t_pp": 1.5, "t_tg": 2.5, "speed_tg": 80, "t": 4}""")).isEqualTo(four);
    }

    @Test
    void ourOwnReportIsReadBackWithItsRuns() throws IOException {
        Sweep sweep = read(file(closed(4, 100) + closed(4, 104) + closed(8, 190)))
                .sweeps()
                .getFirst();
        ObjectNode report = FindingsJson.document(List.of(Findings.of(sweep.curve(), Latency.DEFAULT, List.of())));
        SavedSweeps.addTo(report.path("curves"), List.of(sweep));
        report.putArray("benchmarks").add("x".repeat(4_000_000));

        assertThat(read(file(report.toString())).sweeps()).containsExactly(sweep);
        assertThat(read(write(folder, "run.YML", new YAMLMapper().writeValueAsString(report)))
                        .sweeps())
                .containsExactly(sweep);
        assertThatThrownBy(() -> read(file(report.toString().substring(0, 200))))
                .hasMessageContaining("result.txt, line 1: cannot read the report");
    }

    @Test
    void aBrokenFileIsRefusedWithItsPlace() {
        String whole = guideLlm("x", guideLlmBenchmark(STREAMS, 0, ""));
        assertThatThrownBy(() -> read(file(whole.substring(0, 400)))).hasMessageContaining("cannot read the report");
        assertThatThrownBy(() -> read(file(whole.replace("\"streams\": 4", "\"streams\": null"))))
                .hasMessageContaining("benchmark 1: streams is missing");
        assertThatThrownBy(() -> read(file(closed(1, 9) + closed(2, 9).substring(0, 50))))
                .hasMessageContaining("line 5");
        assertThatThrownBy(() -> read(file(vllm("\"duration\": \"long\"", 1))))
                .hasMessageContaining("duration is 'long'");
        assertThatThrownBy(() -> read(file(vllm("\"request_rate\": NaN", 1)))).hasMessageContaining("the rate is NaN");
    }
}
