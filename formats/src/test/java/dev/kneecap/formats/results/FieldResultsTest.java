package dev.kneecap.formats.results;

import static dev.kneecap.formats.results.Samples.curve;
import static dev.kneecap.formats.results.Samples.ms;
import static dev.kneecap.formats.results.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.result.Sweep;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real tools' files, against a table of the same sweeps that was made from them by other code. */
class FieldResultsTest {
    private static Path results;
    private static Map<String, Curve> table;

    @BeforeAll
    static void find() {
        String data = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!data.isBlank(), "no field data");
        results = Path.of(data, "results");
        table = read(Path.of(data, "sweeps.csv")).sweeps().stream()
                .collect(Collectors.toMap(Sweep::name, Sweep::curve));
    }

    /** The table has the tokens of finished streams only, so GuideLLM's throughput is a little higher here. */
    @ParameterizedTest
    @CsvSource({
        "inference-perf, kubecon-vllm, 7, ttft_mean tpot_mean e2e_mean, 0.1",
        "sglang, datacrunch-llama_3_3_70b, 5, ttft_p50 e2e_p50, 0.1",
        "guidellm/v0.5.3-ragged-rows.csv, inferno-qwen14b-i1024-o1024, 9, ttft_mean tpot_mean e2e_mean, 9",
        "nanoserve/nanoserve-day-42-servebench.csv, nanoserve-rate, 4, ttft_p50 e2e_p50, 0.1",
        "nanoserve/nanoserve-day-44-hfbench.csv, nanoserve-slots, 4, ttft_p50 e2e_p50, 0.1",
        "nanoserve/nanoserve-day-45-curve.csv, nanoserve-rate, 4, ttft_p50 e2e_p50, 0.1"
    })
    void agreesWithTheTable(String path, String sweep, int points, String latencies, double percent) {
        List<OperatingPoint> ours =
                read(results.resolve(path)).sweeps().getFirst().curve().points();
        List<OperatingPoint> theirs =
                table.get(sweep).points().reversed().subList(0, points).reversed();

        assertThat(ours).hasSize(points);
        for (int i = 0; i < points; i++) {
            assertThat(ours.get(i).load()).isCloseTo(theirs.get(i).load(), withinPercentage(0.1));
            assertThat(ours.get(i).throughput()).isCloseTo(theirs.get(i).throughput(), withinPercentage(percent));
            for (String latency : latencies.split(" ", -1)) {
                assertThat(ms(ours.get(i), latency))
                        .as("%s at %d", latency, i)
                        .isCloseTo(ms(theirs.get(i), latency), withinPercentage(0.1));
            }
        }
    }

    @Test
    void theBatchCapComesFromTheFileNames() {
        Path folder = results.resolve("vllm/memgap-llama-2-13b");
        assertThatThrownBy(() -> read(folder)).hasMessageContaining("--axis max_num_seqs");

        Curve curve = ResultReader.read(
                        List.of(folder), new ReadOptions(Map.of(), new Axis("max_num_seqs"), null, false))
                .sweeps()
                .getFirst()
                .curve();

        assertThat(curve.points()).hasSize(14);
        assertThat(curve.points().get(3).load()).isEqualTo(8);
        assertThat(curve.points().get(3).throughput()).isCloseTo(637_914 / 1766.5167, withinPercentage(0.001));
    }

    @Test
    void aiPerfsCsvHasTheFiguresOfItsJsonButNoLoad() {
        Path csv = results.resolve("aiperf/run1/profile_export_aiperf.csv");
        assertThatThrownBy(() -> read(csv)).hasMessageContaining("the load is not in the file");

        OperatingPoint json = curve(csv.getParent()).points().getFirst();
        OperatingPoint placed = ResultReader.read(
                        List.of(csv), new ReadOptions(Map.of(), Axis.CONCURRENCY, "run{}", false))
                .sweeps()
                .getFirst()
                .curve()
                .points()
                .getFirst();

        assertThat(placed.throughput()).isCloseTo(json.throughput(), withinPercentage(0.01));
        assertThat(ms(placed, "tpot_p50")).isCloseTo(ms(json, "tpot_p50"), withinPercentage(0.1));
        assertThat(placed.caveats()).isEqualTo(json.caveats()).containsExactly(Caveat.FAILURES);
    }

    @Test
    void theWholeFolderFallsIntoItsSweeps() {
        assertThat(read(results).sweeps())
                .extracting(sweep -> sweep.setup().server().get("tool") + " "
                        + sweep.curve().points().size())
                .containsExactlyInAnyOrder(
                        "AIPerf 3",
                        "AIPerf 1",
                        "GuideLLM 1",
                        "GuideLLM 9",
                        "GuideLLM 9",
                        "GuideLLM 2",
                        "GuideLLM 2",
                        "inference-perf 7",
                        "nanoserve 4",
                        "nanoserve 4",
                        "nanoserve 4",
                        "nanoserve 4",
                        "SGLang 5",
                        "SGLang 2",
                        "vLLM 3");
    }
}
