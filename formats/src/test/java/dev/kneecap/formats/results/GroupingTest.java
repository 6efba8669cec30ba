package dev.kneecap.formats.results;

import static dev.kneecap.formats.results.Samples.closed;
import static dev.kneecap.formats.results.Samples.curve;
import static dev.kneecap.formats.results.Samples.guideLlm;
import static dev.kneecap.formats.results.Samples.guideLlmBenchmark;
import static dev.kneecap.formats.results.Samples.loads;
import static dev.kneecap.formats.results.Samples.read;
import static dev.kneecap.formats.results.Samples.vllm;
import static dev.kneecap.formats.results.Samples.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.result.Sweep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupingTest {
    @TempDir
    Path folder;

    private void save(String name, String text) throws IOException {
        var _ = write(folder, name, text);
    }

    private List<List<Double>> curves(ReadOptions options) {
        return ResultReader.read(List.of(folder), options).sweeps().stream()
                .map(sweep -> loads(sweep.curve()))
                .toList();
    }

    private static ReadOptions axis(String name, String loadFrom) {
        return new ReadOptions(Map.of(), name == null ? null : new Axis(name), loadFrom, false);
    }

    @Test
    void repeatsBecomeNoiseButCopiesDoNot() throws IOException {
        save("run1/c4.json", closed(4, 90));
        save("run1/c8.json", closed(8, 150));
        save("run2/c4.json", closed(4, 110));
        save("run2/c8.json", closed(8, 150));
        save("notes.md", "nothing");
        save(".cache/c4.json", closed(4, 1));

        assertThat(curve(folder).points())
                .extracting(OperatingPoint::throughput, OperatingPoint::throughputError)
                .containsExactly(tuple(100.0, 10.0), tuple(150.0, null));
        assertThat(read(folder).notes()).hasSize(2).anyMatch(note -> note.contains("notes.md: passed over"));
    }

    @Test
    void otherLengthsAndModelsAreOtherCurves() throws IOException {
        save("a.json", closed(1, 50));
        save("b.json", closed(2, 95));
        save("c.json", vllm("\"max_concurrency\": 4, \"total_input_tokens\": 600000", 170));
        save("d.json", vllm("\"max_concurrency\": 8, \"model_id\": \"other\"", 300));

        assertThat(curves(ReadOptions.NONE)).containsExactly(List.of(1.0, 2.0), List.of(4.0), List.of(8.0));
    }

    @Test
    void sweepsThatOnlyTheirPathsTellApartStayApartUnlessMerged() throws IOException {
        save("tp2_conc2_20260101_101010.json", closed(2, 100));
        save("tp2_conc8_20260101_101111.json", closed(8, 200));
        save("tp4_conc16_20260101_101212.json", closed(16, 110));
        save("tp4_conc4_20260101_101313.json", closed(4, 210));

        assertThat(curves(ReadOptions.NONE)).containsExactly(List.of(2.0, 8.0), List.of(4.0, 16.0));
        assertThat(read(folder).sweeps()).extracting(Sweep::name).doesNotHaveDuplicates();
        assertThat(curves(new ReadOptions(Map.of(), null, null, true))).containsExactly(List.of(2.0, 4.0, 8.0, 16.0));
    }

    @Test
    void runsThatDifferWidelyAreNotRepeats() throws IOException {
        save("old.json", closed(4, 100));
        save("new.json", closed(4, 200));

        assertThat(curves(ReadOptions.NONE)).hasSize(2);
    }

    @Test
    void aSettingThatIsOnlyInTheNamesMustBeNamed() throws IOException {
        save("seqs256.json", vllm("\"seed\": 1", 1000));
        save("seqs512.json", vllm("\"seed\": 1", 1010));

        assertThatThrownBy(() -> read(folder)).hasMessageContaining("only in their names");
        assertThat(curves(axis("max_num_seqs", null))).containsExactly(List.of(256.0, 512.0));
        assertThat(curves(axis("max_num_seqs", "seqs{}.json"))).containsExactly(List.of(256.0, 512.0));
        assertThatThrownBy(() -> curves(axis("tp", "tp{}"))).hasMessageContaining("does not fit 'tp{}'");
        assertThatThrownBy(() -> curves(axis(null, "slots"))).hasMessageContaining("no label 'slots'");
    }

    @Test
    void aLabelKeepsRunsApartOrIsTheirAxis() throws IOException {
        save("a.json", vllm("\"slots\": \"8\"", 1000));
        save("b.json", vllm("\"slots\": \"16\"", 1010));

        assertThat(curves(ReadOptions.NONE)).hasSize(2);
        assertThat(curves(axis("slots", null))).containsExactly(List.of(8.0, 16.0));
        assertThat(curves(axis("max_num_seqs", "slots"))).containsExactly(List.of(8.0, 16.0));
    }

    @Test
    void benchmarkRunnersPointFilesMakeOneCurve() throws IOException {
        for (int point = 0; point < 3; point++) {
            String report = guideLlm(
                    "prompt_tokens=9,random_seed=" + point,
                    guideLlmBenchmark("\"type_\": \"constant\", \"rate\": " + (1 << point), 0, ""));
            save("id__p" + point + ".json", report);
            save("id__p" + point + ".full.json", report);
        }
        save("id__satprobe.json", guideLlm("prompt_tokens=9", guideLlmBenchmark("\"type_\": \"throughput\"", 0, "")));
        save("id__ramp.json", "{\"version\": 1, \"axis\": \"rate\"}");

        assertThat(loads(curve(folder))).containsExactly(1.0, 2.0, 4.0, Double.POSITIVE_INFINITY);
        assertThat(curve(folder).points().getFirst().throughputError()).isNull();
    }

    @Test
    void aShortRunDoesNotShowThatTheServerFellBehind() throws IOException {
        String requests =
                ", \"num_prompts\": 50, \"completed\": 50, \"total_input_tokens\": 25600, \"total_output_tokens\": 6400, \"mean_e2el_ms\": 5000";
        save(
                "all.jsonl",
                vllm("\"request_rate\": 2, \"duration\": 30" + requests, 213)
                        + vllm("\"request_rate\": 5, \"duration\": 40" + requests, 160)
                        + vllm("\"request_rate\": 50, \"duration\": 6" + requests, 1066)
                        + vllm("\"duration\": 5.5" + requests, 1163));

        assertThat(curve(folder).points())
                .extracting(OperatingPoint::caveats)
                .containsExactly(
                        Set.of(Caveat.TOO_SHORT),
                        Set.of(Caveat.FELL_BEHIND),
                        Set.of(Caveat.TOO_SHORT, Caveat.CLIENT_LIMITED),
                        Set.of());
    }

    @Test
    void aCapThatWasSweptUnderAHighRateIsAClosedLoop() throws IOException {
        save(
                "all.jsonl",
                vllm("\"request_rate\": 999, \"max_concurrency\": 1", 96)
                        + vllm("\"request_rate\": 999, \"max_concurrency\": 2", 190));

        assertThat(curve(folder).axis()).isEqualTo(Axis.CONCURRENCY);
        assertThat(curve(folder).points())
                .flatExtracting(OperatingPoint::caveats)
                .isEmpty();
    }
}
