package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class AutoSearchTest {
    @TempDir
    Path folder;

    private JsonNode run(String line) {
        return Invocation.in(folder, "run --json --output console " + line).json();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 10, 4000})
    void findsAQueuesCapacityWithNoRangeGiven(double serviceRate) {
        // An M/M/1 queue's mean latency is 1 / (service rate - arrival rate).
        JsonNode capacity = run("--backend kind=queue,service_rate=%s --slo e2e_mean=%ss"
                        .formatted(serviceRate, 4 / serviceRate))
                .at("/curves/0/capacity");
        assertThat(capacity.get("estimate").asDouble()).isCloseTo(0.75 * serviceRate, withinPercentage(3));
        assertThat(capacity.get("load").asDouble()).isBetween(0.7 * serviceRate, 0.77 * serviceRate);
    }

    @Test
    void isNotFooledByLongRequestsThatFinishInWaves() {
        JsonNode knee =
                run("--backend kind=sim,max_num_seqs=24 --data prompt_tokens=100,output_tokens=4000 --profile kind=auto,axis=concurrency")
                        .at("/curves/0/knees/saturation");
        assertThat(knee.get("status").asString()).isEqualTo("ok");
        assertThat(knee.get("knee").asDouble()).isCloseTo(0.95 * 24, withinPercentage(6));
    }

    @Test
    void burstierArrivalsLowerTheCapacity() {
        String line = "--backend kind=queue --slo e2e_mean=400ms --profile kind=auto,knees=false,burstiness=";
        assertThat(run(line + 0.25).at("/curves/0/capacity/estimate").asDouble())
                .isLessThan(
                        0.8 * run(line + 1).at("/curves/0/capacity/estimate").asDouble());
    }

    @Test
    void aServerWithNoNoiseIsNotMeasuredOverAndOverNorJudgedByRounding() {
        JsonNode report = run(
                "--backend kind=sim,max_num_seqs=8,front_end=false --data prompt_tokens=128,output_tokens=32 --profile kind=auto,axis=concurrency --slo ttft_p95=300ms");
        assertThat(report.at("/conclusions/0/stop_reason").asString()).isEqualTo("done");
        assertThat(report.at("/curves/0/peak/load").asInt()).isEqualTo(8);
    }

    @Test
    void anImpossibleSloLeavesTheKneesIntact() {
        JsonNode curve = run("--slo ttft_p95=1ms").at("/curves/0");
        assertThat(curve.get("capacity").isNull()).isTrue();
        assertThat(curve.at("/sustained/load").asDouble())
                .isCloseTo(run("").at("/curves/0/sustained/load").asDouble(), withinPercentage(10));
    }

    @Test
    void aPointThatTheBudgetCutOffIsNoCapacity() {
        JsonNode curve = run("--slo ttft_p95=500ms --max-total-seconds 9").at("/curves/0");
        assertThat(curve.at("/points/0/caveats").toString()).contains("too_short");
        assertThat(curve.get("capacity").isNull()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rate", "concurrency"})
    void aShortBudgetIsSpentNearTheLimit(String axis) {
        String line =
                "--backend kind=sim,max_num_seqs=32 --slo ttft_p95=500ms --profile kind=auto,knees=false,axis=" + axis;
        double truth = run(line).at("/curves/0/capacity/estimate").asDouble();
        JsonNode report = run(line + " --max-total-seconds 120");
        assertThat(report.at("/curves/0/capacity/estimate").asDouble()).isCloseTo(truth, withinPercentage(15));
        assertThat(report.at("/curves/0/capacity/load").asDouble()).isBetween(0.75 * truth, 1.1 * truth);
    }

    @Test
    void stopsAtItsBudget() {
        JsonNode report = run("--profile kind=auto,axis=concurrency,max_points=3");
        assertThat(report.get("benchmarks")).hasSize(3);
        assertThat(report.at("/conclusions/0/stop_reason").asString()).isEqualTo("out_of_points");
        assertThat(report.at("/curves/0/knees/saturation/status").asString()).isEqualTo("at_least");
    }

    @Test
    void theGoodputProfileFindsTheMostStreamsThatKeepTheirObjectives() {
        JsonNode report = run(
                "--backend kind=sim,max_num_seqs=20 --profile kind=goodput,target_attainment=0.9 --metrics slo.ttft_ms=60");
        assertThat(report.at("/curves/0/capacity/load").asDouble()).isBetween(19.0, 20.0);
        assertThat(report.at("/conclusions/0/goodput/attainment").asDouble()).isGreaterThanOrEqualTo(0.9);
    }

    @Test
    void repeatsShareTheTimeWithTheSearch() {
        JsonNode report =
                run("--slo ttft_p95=500ms --profile kind=auto,knees=false --max-total-seconds 300 --repeat 3");

        assertThat(report.get("benchmarks").size())
                .isGreaterThanOrEqualTo(3 * report.at("/conclusions/0/points").asInt());
    }

    @Test
    void aSearchForTheCapacityAloneSaysNothingOfKneesAndUsingItsTimeIsNoError() {
        Invocation run = Invocation.in(
                folder,
                "run --output console --backend kind=sim,max_num_seqs=32 --slo ttft_p95=500ms --profile kind=auto,knees=false --max-total-seconds 120");

        assertThat(run.out())
                .contains("Capacity", "as many as its time allowed", "capacity\n", "misses the SLO")
                .doesNotContain("Power knee", "Extend the sweep");
        assertThat(run.err()).doesNotContain("kneecap:");
    }

    @Test
    void repeatsThatDisagreeAreNotAveragedInSilence() {
        String line =
                "run --output console --backend kind=queue,service_rate=10 --repeat 8 --constraint kind=max_duration,seconds=60 --profile kind=poisson,rate=";

        assertThat(Invocation.in(folder, line + 9).out()).contains("They disagree: at 9 requests/s, p50 TTFT was from");
        assertThat(Invocation.in(folder, line + 3).out()).doesNotContain("They disagree");
    }
}
