package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.load.serve.SimulatedEndpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the commands that the README and the manual show, in their order, with local files and a local server. Long ones are cut down. */
@Timeout(300)
class ManualTest {
    private static final Pattern COMMAND = Pattern.compile("(?m)^    (?:scripts/)?kneecap (.*?)(?: +#.*)?$");
    private static final Pattern VARIABLE = Pattern.compile("(?m)^    ([A-Z]+)=(\\S+)$");
    /** These need a GPU, a fixed port or minutes of timing, and have tests of their own. Here they are only parsed. */
    private static final Pattern PARSED_ONLY =
            Pattern.compile("^(kernels|serve|reference)\\b|kernels=|layer.json|served.json");

    private static final Set<String> RUN = new HashSet<>();

    private static SimulatedEndpoint server;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        server = SimulatedEndpoint.start(SimBackend.parse("gpu=a100").deployment(), "127.0.0.1", 0);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
            return Stream.concat(
                            Stream.of(Path.of("../README.md")),
                            docs.filter(Files::isRegularFile).sorted())
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyCommandWorks(Path page) throws IOException, InterruptedException {
        String text = Files.readString(page).replaceAll("\\\\\n", "");
        for (MatchResult variable : VARIABLE.matcher(text).results().toList()) {
            text = text.replace("$" + variable.group(1), variable.group(2));
        }
        List<String> commands =
                COMMAND.matcher(text).results().map(found -> found.group(1)).toList();
        if (!commands.isEmpty()) {
            writeFilesThatUsersHave();
        }
        for (String command : commands) {
            if (PARSED_ONLY.matcher(command).find() || isSlowAndWasRun(command)) {
                String[] words = Subprocess.words(command).toArray(String[]::new);
                assertThat(Kneecap.commandLine(words).parseArgs(words).hasSubcommand())
                        .as(command)
                        .isTrue();
            } else {
                int status = Subprocess.start(folder, local(command)).waitFor();
                assertThat(status)
                        .as("%s%n%s", command, Files.readString(folder.resolve("log")))
                        .isZero();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFile(Path page) throws IOException {
        assertThat(Pattern.compile("]\\((?!http)([^)#]+)")
                        .matcher(Files.readString(page))
                        .results())
                .allSatisfy(
                        link -> assertThat(page.resolveSibling(link.group(1))).exists());
    }

    /** The README repeats the manual. These commands write nothing that a later one reads. */
    private static boolean isSlowAndWasRun(String command) {
        return command.matches("(plan|validate) .*") && !RUN.add(command);
    }

    private static String local(String command) {
        if (command.contains("localhost:8000")) {
            // A run this short is nothing to calibrate on, so later commands read the file that is already there.
            return command.replace("live.json", "brief.json")
                            .replace("localhost:8000", "127.0.0.1:" + server.port())
                            .replaceAll("seconds=\\d+", "seconds=1")
                            .replaceAll("--max-total-seconds \\d+", "")
                    + " --max-total-seconds 4";
        }
        if (command.startsWith("plan")) {
            return command.replaceAll("--max-num-\\S+ +\\S+", "").replaceAll("--demand \\d+", "--demand 1")
                    + " --max-num-seqs 128 --max-num-batched-tokens 2048";
        }
        return command.startsWith("validate") ? command + " --trials 1" : command;
    }

    private void writeFilesThatUsersHave() throws IOException {
        for (String name : List.of("benchmarks", "h100", "a100", "main", "branch", "live")) {
            Invocation.in(
                    folder,
                    "run --profile kind=concurrent,streams=1,8,64 --constraint kind=max_requests,count=128 --output "
                            + name + ".json");
        }
        Files.writeString(
                folder.resolve("Mine.java"),
                Files.readString(Path.of("../docs/methods.md")).replaceAll("(?s).*```java\n(.*)```.*", "$1"));
        Files.writeString(folder.resolve("bench.yaml"), "spec: {profile: {kind: poisson, rate: [4, 8]}}");
        Files.writeString(folder.resolve("mine.csv"), "qps,output_tokens_per_s,ttft_ms\n1,250,40\n2,500,45\n");
        Files.writeString(folder.resolve("sweep.csv"), """
            axis,load,output_tokens_per_s,ttft_ms,tpot_ms
            concurrency,1,55,70,18
            concurrency,8,390,200,20
            concurrency,32,1150,450,26
            """);
        for (String runs : List.of("vllm-results", "runs")) {
            Files.createDirectories(folder.resolve(runs));
            for (int load : List.of(8, 16)) {
                Files.writeString(folder.resolve(runs).resolve("seqs" + load + ".json"), """
                    {"backend": "vllm", "model_id": "m", "num_prompts": 400, "request_rate": "inf", "max_concurrency": %d,
                     "duration": %d, "completed": 400, "total_input_tokens": 40000, "total_output_tokens": 40000,
                     "request_throughput": %d, "output_throughput": %d, "median_ttft_ms": 50, "p99_ttft_ms": 90, "median_tpot_ms": 9.6}
                    """.formatted(
                                runs.equals("runs") ? 32 : load, 400 / load, load, 100 * load));
            }
        }
    }
}
