package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class CompareServingTest {
    private static final String RUN =
            "run --profile kind=concurrent,streams=2,8 --data prompt_tokens=200,output_tokens=50,output_tokens_stdev=5 --constraint kind=max_requests,count=2000";

    @TempDir
    Path folder;

    private Path run(String name, String more) {
        assertThat(Invocation.in(folder, RUN + " --output " + name + " " + more).status())
                .isZero();
        return folder.resolve(name);
    }

    @Test
    void repeatsAreSeparateRunsAndOnePointEach() {
        JsonNode report = Invocation.read(run("a.json", "--repeat 3"));

        assertThat(report.at("/benchmarks")
                        .valueStream()
                        .map(point -> point.at("/config/seed").longValue())
                        .distinct())
                .hasSize(3);
        assertThat(report.at("/curves/0/runs")
                        .valueStream()
                        .map(run -> run.get("load").intValue()))
                .containsExactly(2, 8, 2, 8, 2, 8);
        assertThat(report.at("/curves/0/points")).hasSize(2);
        assertThat(report.at("/curves/0/command").asString()).contains("--repeat 3");
        assertThat(Invocation.in(folder, RUN + " --repeat 3 --dry-run --json")
                        .json()
                        .get("max_points")
                        .intValue())
                .isEqualTo(6);
        assertThat(Invocation.in(folder, RUN + " --repeat 0").status()).isEqualTo(2);
    }

    @Test
    void theGatePassesAnotherSeedAndFailsASlowerGpu() {
        Path before = run("a.json", "--repeat 3");

        Invocation same = Invocation.of(
                "compare", before, run("b.json", "--repeat 3 --seed 9"), "--fail-if-worse", "5%", "--json");
        Invocation slower =
                Invocation.of("compare", before, run("c.json", "--backend kind=sim,gpu=a100"), "--fail-if-worse", "5%");

        assertThat(same.json().at("/gate/result").asString()).isEqualTo("held");
        assertThat(slower.status()).isEqualTo(1);
        assertThat(slower.out()).contains("gpu=a100").containsPattern("8 +p50 TPOT .* worse");
        assertThat(slower.err()).contains("worse by more than 5%: peak tokens/s");
    }

    @Test
    void anotherWorkloadIsRefused() {
        Path other = folder.resolve("b.json");
        Invocation.in(folder, RUN.replace("=200,", "=400,") + " --output b.json");

        Invocation refused = Invocation.of("compare", run("a.json", ""), other);

        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("workloads differ", "prompt_tokens=400");
    }

    @Test
    void theFilesOfEachPointMakeOneCurveAgain() {
        Path points = folder.resolve("points");
        Invocation.in(
                points,
                "benchmark run --backend kind=sim --data prompt_tokens=200,output_tokens=50 --auto-tune --axis concurrency --max-points 4 --outputs id.dual_json");

        JsonNode curves = Invocation.of("analyze", points, "--json").curves();

        assertThat(curves).hasSize(1);
        assertThat(curves.at("/0/points")).hasSize(4);
        assertThat(curves.at("/0/origin").asString()).isEqualTo("simulated");
    }

    @Test
    void aPeakThatOnlyOneSweepReachedIsABoundInTheOther() {
        String sweep =
                "run --data prompt_tokens=200,output_tokens=50 --profile kind=poisson,rate=5,10,20,40,80 --repeat 3 --constraint kind=max_duration,seconds=60 --backend kind=sim,max_num_seqs=";
        Invocation.in(folder, sweep + "256 --output a.json");
        Invocation.in(folder, sweep + "4 --output b.json");

        assertThat(Invocation.of("compare", folder.resolve("a.json"), folder.resolve("b.json"))
                        .out())
                .containsPattern("peak tokens/s +>=.* -100% to .*worse");
    }
}
