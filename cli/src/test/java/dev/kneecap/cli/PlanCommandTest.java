package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.reports.words.Words;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;

class PlanCommandTest {
    private static final String DATA =
            "prompt_tokens=600,prompt_tokens_stdev=200,output_tokens=100,output_tokens_stdev=30";
    private static final String SERVER = "kind=sim,model=llama-3.1-8b,gpu=a100,max_num_seqs=16";
    private static final String SLOS = " --slo ttft_p95=400ms --slo tpot_p95=30ms";

    @TempDir
    Path folder;

    private static Invocation plan(String more) {
        return Invocation.of((Object[]) ("plan --data " + DATA + " " + more).split(" "));
    }

    private JsonNode simulate(String backend, double rate) {
        return Invocation.in(
                        folder,
                        "run --json --seed 7 --data " + DATA + SLOS + " --profile kind=poisson,rate=" + rate,
                        "--backend",
                        backend)
                .curves()
                .get(0);
    }

    @Test
    void theCheapestKeepsTheSlosInAnotherRunAndOneReplicaFewerDoesNot() {
        JsonNode plan =
                plan("--json --backend model=llama-3.1-8b --demand 45 --price a100=1.5,H100=9 --tp 1,2 --max-num-seqs 4,128 --max-num-batched-tokens 2048"
                                + SLOS + " --output " + folder.resolve("plan.png"))
                        .json();
        JsonNode cheapest = plan.get("cheapest");
        int replicas = cheapest.get("replicas").asInt();
        assertThat(plan.get("candidates").asInt()).isEqualTo(8);
        assertThat(cheapest.get("gpu").asString()).isEqualTo("a100");
        assertThat(cheapest.get("cost_per_million_tokens").asDouble())
                .isCloseTo(1.5 * cheapest.get("gpus").asInt() / (45 * 100 * 3600 / 1e6), withinPercentage(1));
        assertThat(cheapest.get("headroom").asDouble()).isGreaterThanOrEqualTo(0.1);
        assertThat(cheapest.get("vllm_serve").asString())
                .startsWith("vllm serve meta-llama/Llama-3.1-8B-Instruct --tensor-parallel-size")
                .contains("--max-num-seqs 128");
        assertThat(folder.resolve("plan.png")).isNotEmptyFile();

        String backend = cheapest.get("backend").asString();
        double capacity = cheapest.get("capacity_requests_per_s").asDouble();
        assertThat(simulate(backend, 0.95 * capacity).hasNonNull("capacity")).isTrue();
        assertThat(simulate(backend, 1.08 * capacity).hasNonNull("capacity")).isFalse();
        assertThat(simulate(backend.replace("replicas=" + replicas, "replicas=" + (replicas - 1)), 1.1 * 45)
                        .hasNonNull("capacity"))
                .isFalse();

        List<JsonNode> frontier = plan.get("frontier").valueStream().toList();
        assertThat(frontier)
                .hasSizeGreaterThan(1)
                .isSortedAccordingTo(Comparator.comparingDouble(
                        offer -> offer.get("cost_per_hour").asDouble()))
                .isSortedAccordingTo(Comparator.comparingDouble(
                        offer -> -offer.get("latency_ms").asDouble()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max_num_seqs=8                  | 2   | ttft_p95=1s    | max_num_seqs
            max_num_seqs=2                  | 0.1 | ttft_p95=100ms | max_num_seqs
            max_num_seqs=256,kv_blocks=500  | 2   | ttft_p95=1s    | KV pool is full
            max_num_seqs=256                | 2   | tpot_p95=12ms  | hardware's speed
            """)
    void itSaysWhatLimitsTheDeployment(String settings, String demand, String slo, String limit) {
        Invocation plan = plan("--demand " + demand + " --price h100=2 --slo " + slo
                + " --backend model=llama-3.1-8b,tp=1,max_num_batched_tokens=2048," + settings);
        assertThat(plan.out().replaceAll("\\s+", " "))
                .contains("1 x (1 x h100)")
                .containsPattern("Beyond that .{0,90}" + limit);
    }

    /** As of a live server, it does not say what was behind it. */
    private Path report(String streams) {
        Path report = simulatedReport(SERVER, streams);
        JsonNode saved = Invocation.read(report);
        saved.withObject("/config/spec").putObject("backend").put("kind", "openai_http");
        JsonMapper.shared().writeValue(report, saved);
        return report;
    }

    private Path simulatedReport(String backend, String streams) {
        Path report = folder.resolve("report.json");
        Invocation.in(
                        folder,
                        "run --json --slo ttft_p95=400ms --constraint kind=max_duration,seconds=20 --profile kind=concurrent,streams="
                                + streams + " --data " + DATA,
                        "--backend",
                        backend,
                        "--output",
                        report)
                .json();
        return report;
    }

    @Test
    void aReportIsAllThatACountOfReplicasNeeds() {
        Path report = report("2,12,40");
        JsonNode plan = Invocation.of(
                        "plan", report, "--demand", "10x", "--json", "--output", folder.resolve("plan.png"))
                .json();
        double demand = plan.at("/demand/requests_per_s").asDouble();
        JsonNode truth = plan("--json --slo ttft_p95=400ms --backend " + SERVER + " --demand " + demand)
                .json();
        assertThat(demand)
                .isCloseTo(10 * plan.at("/one_replica/capacity_requests_per_s").asDouble(), withinPercentage(1e-6));
        assertThat(truth.at("/one_replica/capacity_requests_per_s").asDouble())
                .isBetween(
                        plan.at("/one_replica/capacity_interval/0").asDouble(),
                        plan.at("/one_replica/capacity_interval/1").asDouble())
                .isCloseTo(demand / 10, withinPercentage(5));
        assertThat(truth.at("/cheapest/replicas").asInt())
                .isBetween(
                        plan.at("/cheapest/replicas").asInt() - 1,
                        plan.at("/cheapest/replicas_to_be_sure").asInt());
        assertThat(plan.at("/cheapest/replicas_at_random").asInt()).isEqualTo(11);
        assertThat(plan.at("/cheapest/max_num_seqs").asInt()).isEqualTo(16);
        assertThat(Stream.of("gpu", "cost_per_hour", "vllm_serve", "backend"))
                .allMatch(key -> plan.get("cheapest").get(key).isNull());
        assertThat(Invocation.of("plan", report, "--demand", "9", "--price", "h100=2")
                        .err())
                .contains("which the report does not give; add --backend model=");
        assertThat(Invocation.of("plan", report, "--demand", "9", "--output", report)
                        .err())
                .contains("is an input");
    }

    @Test
    void aFittedServerIsSaidToHoldTheLowEndOfItsInterval() {
        Path file = folder.resolve("plan.json");
        String text = Invocation.of("plan", report("2,12,40"), "--demand", "3x", "--output", file)
                .out()
                .replaceAll("\\s+", " ");
        JsonNode cheapest = Invocation.read(file).get("cheapest");
        double holds = cheapest.get("holds_requests_per_s").asDouble();
        double estimate = cheapest.get("capacity_requests_per_s").asDouble();

        assertThat(holds)
                .isEqualTo(cheapest.at("/capacity_interval/0").asDouble())
                .isLessThan(estimate);
        assertThat(text).contains(" " + Words.number(holds) + " requests/s (estimate " + Words.number(estimate));
    }

    /** With a backlog this fleet preempts, and serves 4% less than it keeps up with until then. */
    @ParameterizedTest
    @ValueSource(doubles = {95, 98})
    void theRateThatAFleetHoldsSurvivesALongRun(double demand) {
        String asked =
                " --json --slo ttft_p95=500ms --data prompt_tokens=1000,prompt_tokens_stdev=300,output_tokens=250,output_tokens_stdev=80 --backend ";
        JsonNode cheapest = Invocation.of(
                        (Object[]) ("plan --demand " + demand + asked + "model=qwen3-32b,gpu=h100,tp=2").split(" "))
                .json()
                .get("cheapest");
        double holds = cheapest.get("holds_requests_per_s").asDouble();
        String run = "run --seed 1" + asked + cheapest.get("backend").asString()
                + " --constraint kind=max_duration,seconds=3000 --profile ";

        assertThat(Invocation.in(folder, run + "kind=poisson,rate=" + holds)
                        .curves()
                        .get(0)
                        .hasNonNull("capacity"))
                .isTrue();
        double backlogged = Invocation.in(folder, run + "kind=concurrent,streams=5000")
                .curves()
                .at("/0/points/0/requests_per_s")
                .asDouble();
        assertThat(holds).isBetween(0.97 * backlogged, 1.005 * backlogged).isGreaterThanOrEqualTo(1.1 * demand);
    }

    @Test
    void aSimulatedReportSuppliesItsBackend() {
        Path report = simulatedReport(SERVER + ",tp=2,replicas=2", "2,12");

        assertThat(Invocation.of("plan", report, "--demand", "10x", "--json").json())
                .isEqualTo(plan("--json --slo ttft_p95=400ms --demand 10x --backend " + SERVER + ",tp=2")
                        .json());
        JsonNode priced = plan("--json --demand 2x --price h100=2 --tp 1 --max-num-batched-tokens 2048 " + report)
                .json();
        assertThat(priced.at("/demand/multiple_of").asString()).contains("2 x a100 with max_num_seqs=16");
        assertThat(priced.at("/cheapest/gpu").asString()).isEqualTo("h100");
        assertThat(priced.at("/cheapest/max_num_seqs").asInt()).isEqualTo(16);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        model=qwen3-8b      | on 1 x h100 with max_num_seqs=8 and max_num_batched_tokens=512. That GPU is the default
        model=llama-3.1-70b | on 1 x h100 with max_num_seqs=8 and max_num_batched_tokens=512, which holds no load
        """)
    void aMultipleSaysWhichReplicaItIsOf(String model, String replica) {
        Invocation plan = plan(
                "--demand 2x --slo ttft_p95=1s --price a100=1 --tp 2 --backend max_num_seqs=8,max_num_batched_tokens=512,"
                        + model);

        assertThat(plan.out().replaceAll("\\s+", " ")).contains("The demand is 2 times the", replica);
    }

    @Test
    void aRunThatNeverFilledTheBatchGivesOnlyALowerBound() {
        JsonNode plan = Invocation.of("plan", report("1,2"), "--demand", "10x", "--json")
                .json();
        assertThat(plan.at("/cheapest/replicas").asInt()).isBetween(11, 12);
        JsonNode one = plan.get("one_replica");
        assertThat(one.get("limited_by").asString()).isEqualTo("measurements");
        assertThat(simulate(SERVER, one.get("capacity_requests_per_s").asDouble())
                        .hasNonNull("capacity"))
                .isTrue();
    }

    @Test
    void aCalibrationKeepsItsBatchCapAndACapacityBeyondItsDataIsMarked() {
        Path file = folder.resolve("cal.json");
        Invocation.of(
                        "calibrate",
                        report("1,2,4"),
                        "--backend",
                        SERVER,
                        "--no-leave-one-out",
                        "--json",
                        "--output",
                        file)
                .json();
        JsonNode plan = plan("--json --slo ttft_p95=400ms --demand 2 --price a100=1 --tp 1 --backend calibration="
                        + file)
                .json();
        assertThat(plan.get("candidates").asInt()).isOne();
        assertThat(plan.at("/cheapest/vllm_serve").asString()).contains("--max-num-seqs 16");
        assertThat(plan.at("/cheapest/outside_the_data")).isEmpty();
        assertThat(plan.at("/cheapest/capacity_outside_the_data/0").asString()).contains("larger batches");
        assertThat(plan.at("/cheapest/capacity_interval")).hasSize(2);
        assertThat(plan("--json --slo ttft_p95=400ms --demand 2 --backend gpu=h100,calibration=" + file)
                        .json()
                        .at("/cheapest/capacity_interval")
                        .isNull())
                .isTrue();
    }

    @Test
    void whenNothingWillDoItSaysWhy() {
        JsonNode plan =
                plan("--json --backend model=llama-3.1-70b,max_num_seqs=8,max_num_batched_tokens=512 --tp 1,4 --demand 1 --price h100=2 --slo tpot=1ms")
                        .json();
        assertThat(plan.get("cheapest").isNull()).isTrue();
        assertThat(plan.get("rejected").propertyNames())
                .containsExactly("an SLO is missed at every load", "llama-3.1-70b does not fit on 1 x h100");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --demand ten --slo ttft=1s                          | such as 10x
            --demand 1 --slo ttft=1s none.json                  | no such file
            --demand 1 --slo ttft=1s pom.xml                    | not the report of a run
            --demand 1 --price h100=1                           | --slo is required
            --demand 0 --price h100=1 --slo ttft=1s             | --demand must be
            --demand 1 --price b9=1 --slo ttft=1s               | not in the catalogue
            --demand 1 --price h100=-1 --slo ttft=1s            | above zero
            --demand 1 --price h100=1 --slo ttft=1s --tp 0      | --tp must be
            --demand 1 --price h100=1 --slo ttft=1s --headroom 20 | such as 0.2
            """)
    void badOptionsAreRefused(String options, String message) {
        Invocation refused = plan("--backend model=qwen3-8b " + options);
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains(message);
    }

    @Test
    void aReportThatHoldsManyRequestsPlansAsOneWithFew() {
        Path report = report("2,12,40");
        JsonNode small =
                Invocation.of("plan", report, "--demand", "5", "--json").json();
        JsonNode saved = Invocation.read(report);
        ArrayNode requests = saved.withArray("/benchmarks/0/requests/successful");
        IntStream.range(0, 20_000).forEach(_ -> requests.addObject().put("output", "word ".repeat(200)));
        JsonMapper.shared().writeValue(report, saved);

        assertThat(Invocation.of("plan", report, "--demand", "5", "--json").json())
                .isEqualTo(small);
    }
}
