package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class RunCommandTest {
    private static final String QUICK =
            "run --profile kind=concurrent,streams=1,4 --constraint kind=max_requests,count=20";

    @TempDir
    Path folder;

    private JsonNode run(String line, Object... more) {
        return Invocation.in(folder, "run --json --output console " + line, more)
                .json();
    }

    private static List<Double> each(JsonNode list, String pointer) {
        return list.valueStream().map(item -> item.at(pointer).asDouble()).toList();
    }

    @Test
    void withNoOptionsItBracketsAKneeAndNeverOverwrites() throws IOException {
        assertThat(Invocation.in(folder, "run").out()).contains("Simulated: llama-3.1-8b", "Power knee", "Bracketed");
        JsonNode first = Invocation.read(folder.resolve("benchmarks.json"));
        assertThat(first.at("/curves/0/knees/power/bracketed").asBoolean()).isTrue();

        Invocation.in(folder, QUICK);
        assertThat(Invocation.filesIn(folder))
                .containsExactly(
                        "benchmarks-2.csv",
                        "benchmarks-2.html",
                        "benchmarks-2.json",
                        "benchmarks-2.png",
                        "benchmarks.csv",
                        "benchmarks.html",
                        "benchmarks.json",
                        "benchmarks.png");
        assertThat(Invocation.read(folder.resolve("benchmarks.json"))).isEqualTo(first);
    }

    @ParameterizedTest
    @CsvSource({"exponential, 10, 0.5", "exponential, 250, 0.5", "deterministic, 10, 0.585786"})
    void aSimulatedQueueHasItsPowerKneeWhereTheoryPutsIt(String service, double serviceRate, double utilisation) {
        String rates = IntStream.rangeClosed(4, 18)
                .mapToObj(i -> String.valueOf(serviceRate * i / 20))
                .collect(Collectors.joining(","));
        JsonNode power =
                run("--backend kind=queue,service=%s,service_rate=%s --profile kind=poisson --override profile.rate %s --latency ttft_mean"
                                .formatted(service, serviceRate, rates))
                        .at("/curves/0/knees/power");

        assertThat(power.get("knee").asDouble() / serviceRate).isCloseTo(utilisation, within(0.03));
        assertThat(power.get("interpolated").asDouble() / serviceRate).isCloseTo(utilisation, within(0.02));
    }

    @Test
    void theAdaptivePassEndsNearTheBatchCap() {
        JsonNode report = run(
                "--backend kind=sim,max_num_seqs=32 --data kind=synthetic_text,prompt_tokens=1000,output_tokens=1000"
                        + " --constraint kind=max_duration,seconds=60 --constraint kind=over_saturation,mode=monitor,min_seconds=30 --profile",
                "{\"kind\":\"knee\",\"initial_streams\":[1,5,10,20,40,80,160],\"adaptive\":true,\"points_each_side\":5,\"max_step\":3}");

        JsonNode conclusion = report.at("/conclusions/0");
        assertThat(conclusion.get("kind").asString()).isEqualTo("knee_detection");
        assertThat(conclusion.at("/adaptive_plan/status").asString()).isEqualTo("ready");
        assertThat(conclusion.at("/final/throughput/knee").asDouble())
                .as("within one step of the grid")
                .isCloseTo(32, within(3.0));
        assertThat(conclusion.at("/final/saturation/points").size())
                .isEqualTo(report.get("benchmarks").size())
                .isEqualTo(7 + conclusion.at("/adaptive_plan/concurrencies").size());
    }

    @Test
    void aSavedReportRerunsToTheSameResultAndReadsBack() {
        Invocation.in(folder, QUICK + " --slo ttft=1s --seed 7 --output a.yaml --output a.json --output a.csv");
        JsonNode saved = Invocation.read(folder.resolve("a.json"));

        assertThat(run("--config", folder.resolve("a.yaml")).get("benchmarks")).isEqualTo(saved.get("benchmarks"));
        assertThat(Invocation.of("analyze", folder.resolve("a.json"), "--json", "--slo", "ttft=1s")
                        .curves())
                .isEqualTo(saved.get("curves"));
        assertThat(each(
                        Invocation.of("analyze", folder.resolve("a.csv"), "--json")
                                .curves()
                                .at("/0/points"),
                        "/latency_ms"))
                .isEqualTo(each(saved.at("/curves/0/points"), "/latency_ms"));
    }

    @Test
    void listsGiveEachPointItsOwnConstraint() {
        JsonNode benchmarks =
                run("--profile kind=concurrent,streams[0]=1,streams[1]=2,streams[2]=3 --constraint kind=max_duration,seconds=9"
                                + " --override constraint[0].seconds ,4")
                        .get("benchmarks");
        assertThat(each(benchmarks, "/duration")).containsExactly(9.0, 4.0, 4.0);
    }

    @Test
    void aServerSettingCanBeSwept() {
        JsonNode report =
                run("--backend kind=sim,kv_blocks=600 --vary max_num_seqs=1,4,64 --profile kind=burst,requests=100");

        assertThat(report.at("/curves/0/axis").asString()).isEqualTo("max_num_seqs");
        assertThat(each(report.get("benchmarks"), "/server/running/max")).startsWith(1.0, 4.0);
        assertThat(each(report.get("benchmarks"), "/server/preemptions"))
                .startsWith(0.0, 0.0)
                .last()
                .matches(count -> count > 0);
    }

    @Test
    void aTraceReplaysAtItsOwnTimes() throws IOException {
        Path trace = Files.writeString(
                folder.resolve("t.csv"), "timestamp,input_length,output_length\n0,100,5\n2.5,200,6\n4,300,7\n");
        JsonNode requests = run("--profile kind=replay,time_scale=2 --data kind=trace_synthetic,path=" + trace)
                .at("/benchmarks/0/requests/successful");

        assertThat(each(requests, "/request_start_time")).containsExactly(0.0, 5.0, 8.0);
        assertThat(each(requests, "/total_tokens")).containsExactly(105.0, 206.0, 307.0);
    }

    @Test
    void aRunInWhichNothingFitsFailsWithTheReasonAndLeavesAReport() {
        Invocation failed = Invocation.in(folder, QUICK + " --backend kind=sim,max_model_len=10");

        assertThat(failed.status()).isEqualTo(1);
        assertThat(failed.err()).contains("every request failed", "exceed max_model_len (10)");
        assertThat(Invocation.read(folder.resolve("benchmarks.json"))
                        .at("/metadata/status")
                        .asString())
                .isEqualTo("failed");
    }

    @Test
    void aFullDiskStopsTheRunAndCostsNoOtherOutput() {
        assumeTrue(Files.isWritable(Path.of("/dev/full")));
        Invocation failed = Invocation.in(folder, QUICK + " --output kind=json,path=/dev/full --output kept.json");

        assertThat(failed.status()).isEqualTo(1);
        assertThat(failed.err()).contains("/dev/full");
        assertThat(failed.out()).contains("Peak");
        assertThat(Invocation.read(folder.resolve("kept.json")).get("benchmarks"))
                .hasSize(1);
    }

    @Test
    void aDryRunBoundsTheRealOne() throws IOException {
        String line = "--profile kind=poisson,rate=2,8 --constraint kind=max_duration,seconds=30";
        JsonNode worst = Invocation.in(folder, "run --dry-run --json " + line).json();
        JsonNode benchmarks = run(line).get("benchmarks");

        assertThat(Invocation.filesIn(folder)).isEmpty();
        assertThat(worst.get("max_seconds").asInt()).isEqualTo(60);
        assertThat(each(benchmarks, "/scheduler_state/created_requests").stream()
                        .mapToDouble(Double::doubleValue)
                        .sum())
                .isBetween(
                        worst.get("max_requests").asDouble() / 2,
                        worst.get("max_requests").asDouble());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            --backend kind=sim,max_seqs=4                       | --backend: 'max_seqs' is not supported here
            --backend kind=sim,model=gpt-9                      | not in the catalogue
            --backend kind=sim,tp=3                             | tp=3 does not divide
            --backend kind=sim,gpu=h100,gpu=a100                | 'gpu' is given twice
            --backend {"kind":                                  | not valid JSON or YAML
            --backend kind=queue,exact=true --profile kind=constant,rate=1 | needs Poisson arrivals
            --profile kind=poisson,rate=0                       | rate must be a number from
            --profile kind=concurrent,streams=1.5               | streams must be a whole number
            --profile kind=knee,initial_streams=1,2,3           | at least five
            --profile kind=replay                               | replay needs a trace
            --profile kind=synchronous,warmup=20 --constraint kind=max_duration,seconds=10 | leave nothing
            --constraint kind=max_error_rate,rate=1             | strictly between 0 and 1
            --data kind=synthetic_text,prompt_tokens=5          | needs output_tokens
            --data prompt_tokens=5,output_tokens=5,tool_call_turns=1 | 'tool_call_turns' is not supported
            --data kind=synthetic_image,width=5                 | kind 'synthetic_image' is not supported
            --data kind=trace,path=absent.csv                   | absent.csv
            --slo ttft=5                                        | with a unit
            --output report.txt                                 | kind 'txt' is not supported
            --output a.json --output a.json                     | two outputs
            --vary gpu=1,2                                      | --vary
            --profil sweep                                      | did you mean --profile
            """)
    void badInputIsRefusedByNameBeforeAnythingIsWritten(String options, String message) throws IOException {
        Invocation refused = Invocation.in(folder, "run " + options);

        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err().replace("neither a config.json nor in", "not in"))
                .contains(message)
                .doesNotContain("Exception");
        assertThat(Invocation.filesIn(folder)).isEmpty();
    }

    @Test
    void aCheckOfOneRateSaysHowSureItsPassIsAndThatRequestsQueued() {
        String out = Invocation.in(
                        folder,
                        "run --output console --backend kind=sim,gpu=l40s,max_num_seqs=8 --data prompt_tokens=128,output_tokens=32,output_tokens_stdev=8 --profile kind=poisson,rate=6 --constraint kind=max_duration,seconds=90 --slo ttft_p95=240ms")
                .out()
                .replaceAll("\\s+", " ");

        assertThat(out)
                .contains("128 in, 32 out", "only in rushes", "within its noise")
                .doesNotContain("Nothing queued", "knee is", "Extend");
    }

    @ParameterizedTest
    @CsvSource({"195ms, true", "40ms, false"})
    void aMissSaysIfItIsWithinItsNoise(String limit, boolean narrow) {
        String out = Invocation.in(
                        folder,
                        "run --output console --backend kind=sim,gpu=l40s,max_num_seqs=8 --data prompt_tokens=128,output_tokens=32,output_tokens_stdev=8 --profile kind=poisson,rate=6 --constraint kind=max_duration,seconds=90 --slo ttft_p95="
                                + limit)
                .out()
                .replaceAll("\\s+", " ");

        assertThat(out).contains("no load met the SLO");
        assertThat(out.contains("That miss is within its noise")).isEqualTo(narrow);
    }

    @Test
    void theFrontEndDelaysOnlyTheFirstTokenAndCanBeLeftOut() {
        String line = "run --json --output console --profile kind=concurrent,streams=1 --backend kind=sim,front_end=";
        JsonNode with = Invocation.in(folder, line + true).curves().at("/0/points/0/latencies_ms");
        JsonNode without = Invocation.in(folder, line + false).curves().at("/0/points/0/latencies_ms");

        assertThat(with.get("ttft_mean").asDouble() - without.get("ttft_mean").asDouble())
                .isBetween(4.5, 5.5);
        assertThat(with.get("tpot_mean").asDouble())
                .isCloseTo(without.get("tpot_mean").asDouble(), withinPercentage(0.1));
    }
}
