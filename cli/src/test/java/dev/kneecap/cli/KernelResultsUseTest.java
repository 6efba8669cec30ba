package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kneecap.engine.kernel.KernelFiles;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.kernel.JmhPair;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.cost.Step;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What {@code compare}, {@code analyze} and the simulator do with JMH's JSON. */
class KernelResultsUseTest {

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    /** A layer that reads its weights in 20 ms, computes a sequence in 5 ms, and spends 10 ns on a token of context. */
    private static String row(int batch, int context, double factor) {
        return row(batch, context, factor, 0.001);
    }

    private static String row(int batch, int context, double factor, double spread) {
        double ms = factor * (Math.max(20, 5 * batch) + 1e-5 * batch * context);
        return """
            {"jmhVersion": "1.37", "params": {"kernel": "layer", "implementation": "kneecap", "device": "cpu",
              "shape": "hidden=4096 ffn=14336 heads=32 kv_heads=8 head_size=128 block_size=16",
              "format": "bf16+f16", "batch": "%d", "context": "%d", "threads": "1"},
             "primaryMetric": {"scoreError": "NaN", "scoreUnit": "ms/op", "rawData": [[%s], [%s], [%s]]},
             "secondaryMetrics": {"bytes": {"score": 1}, "flops": {"score": 1}, "allocated": {"score": 0},
              "path:vector-256": {"score": 1}}}""".formatted(batch, context, ms * (1 - spread), ms, ms * (1 + spread));
    }

    private String result(String name, double factor) throws IOException {
        return result(name, factor, 0.001);
    }

    private String result(String name, double factor, double spread) throws IOException {
        Stream<String> sweep = IntStream.of(1, 2, 4, 8, 16, 32).mapToObj(batch -> row(batch, 1000, factor, spread));
        return file(
                name,
                Stream.concat(sweep, Stream.of(row(8, 8000, factor, spread)))
                        .collect(Collectors.joining(",", "[", "]")));
    }

    private String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    private int kneecap(String... arguments) {
        out.getBuffer().setLength(0);
        return Kneecap.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
    }

    private JsonNode json() {
        return JsonMapper.shared().readTree(out.toString());
    }

    @Test
    void compareFailsOnlyAtAGateThatIsMissed() throws IOException {
        String before = result("a.json", 1);
        String after = result("b.json", 1.1);

        assertThat(kneecap("compare", before, after)).isZero();
        assertThat(out.toString()).startsWith("Kernels: 7 slower.").contains("+10.0%");
        assertThat(kneecap("compare", before, after, "--fail-if-worse", "12%")).isZero();
        assertThat(kneecap("compare", before, after, "--fail-if-worse", "5%", "--json"))
                .isEqualTo(Kneecap.FAILED);
        assertThat(json().at("/gate/failures")).hasSize(7);
        assertThat(kneecap("compare", before, after, "--fail-if-worse", "0.05")).isEqualTo(Kneecap.BAD_INPUT);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "load,ttft_ms | not the JMH JSON",
                "[{\"jmhVersion\": \"1.37\", \"params\": {}}] | result 1: it has no parameter",
                "[{\"jmhVersion\": \"1.37\", | broken JSON"
            })
    void compareRefusesOtherFiles(String text, String message) throws IOException {
        assertThat(kneecap("compare", result("a.json", 1), file("other", text))).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString()).contains("other: " + message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"[[0, 88, 0], [0, 0, 0]] | 0", "[[0, 0, 0], [80, 80, 96]] | 80"})
    void allocationIsWhatAForkDoesInMostIterations(String iterations, double bytes) throws IOException {
        String row = row(1, 1000, 1).replace("{\"score\": 0}", "{\"score\": 9, \"rawData\": " + iterations + "}");

        assertThat(JmhFile.read(Path.of(file("a.json", "[" + row + "]")))
                        .rows()
                        .getFirst()
                        .allocatedBytes())
                .isEqualTo(bytes);
    }

    @Test
    void keysMayComeInAnyOrder() throws IOException {
        String row = row(1, 1000, 1).replace("\"jmhVersion\": \"1.37\",", "");

        assertThat(JmhFile.read(Path.of(file("a.json", "[" + row + "]"))).rows())
                .hasSize(1);
    }

    @Test
    void analyzeFindsTheKneeOfABatchSweep() throws IOException {
        assertThat(kneecap("analyze", result("a.json", 1), "--json")).isZero();
        assertThat(json().at("/curves")).hasSize(1);
        assertThat(json().at("/curves/0/knees/power/knee").asDouble()).isEqualTo(4);
    }

    @Test
    void theSimulatorsStepsTakeTheMeasuredTimes() throws IOException {
        String backend = "kind=sim,kernels=" + result("a.json", 0.5);
        Deployment server = SimBackend.parse(backend).deployment();

        double head = 128_256.0 * 4096 / 218_103_808;
        assertThat(server.cost().seconds(Step.decoding(12, 36_000)))
                .isCloseTo(0.5e-3 * (32 * 60.36 + head * 60), withinPercentage(1e-6));
        assertThat(server.scheduler().maxNumSeqs()).isEqualTo(32);
        assertThatThrownBy(() -> SimBackend.parse(backend + ",model=qwen3-8b"))
                .hasMessageContainingAll("no timing of a layer of qwen3-8b", "its layer fits model=llama-3.1-8b");
        assertThatThrownBy(() -> SimBackend.parse(backend + ",tp=2")).hasMessageContaining("tp and dtype");
    }

    @Test
    void theModelIsTheOneThatWasTimed() throws IOException {
        String rows = Files.readString(Path.of(result("a.json", 1)));

        assertThat(SimBackend.parse("kind=sim,kernels=" + file("qwen.json", rows.replace("14336", "12288")))
                        .model()
                        .name())
                .isEqualTo("qwen3-8b");
        assertThatThrownBy(
                        () -> SimBackend.parse("kind=sim,kernels=" + file("own.json", rows.replace("14336", "1024"))))
                .hasMessageContaining("its layer has hidden=4096 ffn=1024");
    }

    private String served(String timings, String... more) {
        String report = timings + more.length + ".report.json";
        List<String> arguments = new ArrayList<>(List.of(
                "run",
                "--backend",
                "kind=sim,kernels=" + timings,
                "--output",
                report,
                "--data",
                "prompt_tokens=8,output_tokens=64",
                "--profile",
                "kind=concurrent,streams=1,4,8,16,32",
                "--slo",
                "tpot=2500ms",
                "--constraint",
                "kind=max_requests,count=400"));
        arguments.addAll(List.of(more));
        assertThat(kneecap(arguments.toArray(String[]::new))).as("%s", err).isZero();
        return report;
    }

    private List<String> verdicts(String before, String after, String... more) {
        assertThat(kneecap(Stream.concat(Stream.of("compare", before, after, "--json"), Stream.of(more))
                        .toArray(String[]::new)))
                .isZero();
        return json().at("/comparisons/0/changes")
                .valueStream()
                .map(change -> change.path("figure").asString() + " "
                        + change.path("verdict").asString())
                .toList();
    }

    @Test
    void noisyTimingsShowNoChangeInServingAndSteadyOnesDo() throws IOException {
        String noisy = served(result("noisy.json", 1, 0.08));
        String slower = served(result("slower.json", 1.12, 0.08), "--repeat", "3");

        assertThat(verdicts(noisy, slower))
                .contains("capacity within_noise", "peak within_noise")
                .noneMatch(each -> each.endsWith("worse"));
        assertThat(verdicts(noisy, slower, "--merge")).contains("peak within_noise");
        assertThat(kneecap("compare", noisy, slower, "--fail-if-worse", "20%")).isEqualTo(Kneecap.FAILED);
        assertThat(err.toString()).contains("cannot decide", "more --forks");
        assertThat(verdicts(noisy, served(result("half.json", 0.4, 0.08)))).contains("peak better");
        assertThat(verdicts(served(result("a.json", 1)), served(result("b.json", 1.2))))
                .contains("capacity worse", "peak worse");
    }

    @Test
    void noiseThatTwoBuildsSharedHidesNoChangeInServing() throws IOException {
        JsonNode before = Invocation.read(Path.of(result("noisy.json", 1, 0.08)));
        JsonNode both = Invocation.read(Path.of(result("slower.json", 1.12, 0.08)));
        for (int i = 0; i < both.size(); i++) {
            ObjectNode facts = (ObjectNode) both.get(i).get("secondaryMetrics");
            facts.set(JmhPair.TURN_TIME, both.get(i).get("primaryMetric"));
            facts.set(JmhPair.AGAINST + JmhPair.TURN_TIME, before.get(i).get("primaryMetric"));
            before.get(i)
                    .get("secondaryMetrics")
                    .forEachEntry((label, fact) -> facts.set(JmhPair.AGAINST + label, fact));
        }
        KernelFiles files = KernelFiles.at(folder.resolve("pair.json"));
        files.savePair(JsonMapper.shared().writeValueAsBytes(both));
        String own = served(files.json().toString());

        assertThat(verdicts(served(files.against().toString()), own)).contains("peak worse");
        assertThat(verdicts(served(result("steady.json", 1)), own)).contains("peak within_noise");
    }

    @Test
    void theSameTimingsOnBothSidesCancel() throws IOException {
        String timings = result("noisy.json", 1, 0.08);

        assertThat(kneecap("compare", served(timings), served(timings, "--repeat", "2"), "--fail-if-worse", "10%"))
                .as("%s", err)
                .isZero();
    }

    @Test
    void aReportSavedWithoutTheNoiseOfItsTimingsDecidesNothing() throws IOException {
        Path old = Path.of(served(result("a.json", 1)));
        Files.writeString(old, Files.readString(old).replace("\"timings\":{", "\"other\":{"));

        assertThat(verdicts(old.toString(), served(result("b.json", 1.2))))
                .contains("capacity noise_unknown", "peak noise_unknown");
    }

    @Test
    void noOutputReplacesAnInput() throws IOException {
        String timings = result("a.json", 1);
        String prompts = file("prompts.csv", "prompt,output_tokens_count\nhello,5\n");
        String page = folder.resolve("page.html").toString();

        assertThat(kneecap("run", "--backend", "kind=sim,kernels=" + timings, "--output", timings))
                .isEqualTo(Kneecap.BAD_INPUT);
        assertThat(kneecap("run", "--backend", "kind=sim", "--data", prompts, "--output", prompts))
                .isEqualTo(Kneecap.BAD_INPUT);
        assertThat(kneecap("analyze", folder.toString(), "--output", timings)).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString().lines()).hasSize(3).allMatch(line -> line.contains("is an input"));
        file("page.html", "an earlier page");
        assertThat(kneecap("analyze", folder.toString(), "--output", page)).isZero();
    }

    @Test
    void aMixtureOfExpertsIsRefusedWithWhatToDo() {
        assertThat(kneecap("kernels", "--model", "mixtral-8x7b")).isEqualTo(Kneecap.BAD_INPUT);
        assertThat(err.toString()).contains("mixture of experts", "--shape ffn=14336");
    }

    @Test
    void kernelsAreCompleted() {
        assertThat(kneecap("completion")).isZero();
        assertThat(out.toString())
                .containsOnlyOnce("KERNEL_option_args=(")
                .contains("KERNEL_option_args=(\"attention\" \"product\"")
                .doesNotContain("\"bandwidth\"");
    }
}
