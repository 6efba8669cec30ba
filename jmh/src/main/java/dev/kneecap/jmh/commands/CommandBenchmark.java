package dev.kneecap.jmh.commands;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.engine.analyze.CurveSource;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.run.Run;
import dev.kneecap.engine.run.RunListener;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.load.serve.SimulatedEndpoint;
import dev.kneecap.reports.words.Words;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import picocli.CommandLine;

/** Prints the wall time, CPU time and peak memory of each job at each size, as a Markdown table. It needs GNU time. */
public final class CommandBenchmark {
    /** A quick enough job is repeated, and its median shown. */
    private static final double REPEAT_UNDER_SECONDS = 1;

    private static final int REPEATS = 5;
    private static final int START_UPS = 31;
    private static final List<Integer> ONCE = List.of(1);
    /** A server so fast that a request's time is nearly all the protocol's. */
    private static final String SERVER = "kind=sim,model=llama-3.2-1b,gpu=h200,tp=8";

    private final String launcher;
    private final Samples samples;
    private final String url;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private CommandBenchmark(String launcher, Path folder, int port) {
        this.launcher = launcher;
        samples = new Samples(folder);
        url = "http://127.0.0.1:" + port;
    }

    /** Takes the launcher, an empty folder, and a pattern for the names of the jobs to run. */
    public static void main(String[] args) throws IOException, InterruptedException {
        try (var server = SimulatedEndpoint.start(SimBackend.parse(SERVER).deployment(), "127.0.0.1", 0)) {
            var benchmark = new CommandBenchmark(args[0], Path.of(args[1]), server.port());
            System.out.println("| Job | Size | Wall ms | CPU ms | Peak MB |\n|---|---|---|---|---|");
            for (Job job : Stream.of(benchmark.commands(), benchmark.library(), benchmark.routes())
                    .flatMap(List::stream)
                    .toList()) {
                if (Pattern.compile(args[2]).matcher(job.name()).find()) {
                    System.out.println(row(job));
                }
            }
            if (Pattern.compile(args[2]).matcher("start-up").find()) {
                benchmark.printStartUp();
            }
        }
    }

    private static String row(Job job) throws IOException, InterruptedException {
        var costs = new ArrayList<Job.Cost>();
        for (int size : job.sizes()) {
            Job.Timed work = job.action().apply(size);
            if (costs.isEmpty() && !job.name().matches("reference|kernels.*")) {
                // A command's first run also writes its start-up cache.
                var _ = work.run();
            }
            var runs = new ArrayList<>(List.of(work.run()));
            while (runs.size() < REPEATS && runs.getFirst().wallSeconds() < REPEAT_UNDER_SECONDS) {
                runs.add(work.run());
            }
            runs.sort(Comparator.comparingDouble(Job.Cost::wallSeconds));
            costs.add(runs.get(runs.size() / 2));
        }
        return "| %s | %s | %s | %s | %s |"
                .formatted(
                        job.name(),
                        job.unit().isEmpty() ? "" : cells(job.sizes(), size -> size) + " " + job.unit(),
                        cells(costs, cost -> 1000 * cost.wallSeconds()),
                        cells(costs, cost -> 1000 * cost.cpuSeconds()),
                        cells(costs, Job.Cost::peakMegabytes));
    }

    private static <T> String cells(List<T> items, ToDoubleFunction<T> figure) {
        return items.stream()
                .map(item -> Words.number(figure.applyAsDouble(item)))
                .collect(Collectors.joining(" / "));
    }

    /** The three take turns, as a shared machine's speed changes from one minute to the next. */
    private void printStartUp() throws IOException, InterruptedException {
        List<String> bare = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                jarOf(CommandLine.class) + File.pathSeparator + jarOf(BarePicocli.class),
                BarePicocli.class.getName(),
                "--help");
        List<List<String>> lines = List.of(
                bare,
                List.of(launcher, "--help"),
                List.of(
                        launcher,
                        "analyze",
                        "--slo",
                        "ttft=300ms",
                        samples.sweeps(1).toString()));
        double[][] seconds = new double[lines.size()][START_UPS];
        for (int turn = 0; turn < START_UPS; turn++) {
            for (int i = 0; i < lines.size(); i++) {
                seconds[i][turn] =
                        Costs.ofProcess(samples.folder(), lines.get(i)).run().wallSeconds();
            }
        }
        double bareSeconds = StatUtils.percentile(seconds[0], 50);
        System.out.printf(
                "%nA bare picocli program takes %.0f ms; --help takes %.2f times that, and a small analyze %.2f.%n",
                1000 * bareSeconds,
                StatUtils.percentile(seconds[1], 50) / bareSeconds,
                StatUtils.percentile(seconds[2], 50) / bareSeconds);
    }

    private List<Job> commands() {
        return List.of(
                command("--help", "", ONCE, _ -> "--help"),
                command("config", "", ONCE, _ -> "config"),
                command("run, no options", "", ONCE, _ -> "run"),
                command(
                        "run, simulated",
                        "requests",
                        List.of(1000, 500_000, 5_000_000),
                        size ->
                                "run --output a.json --profile kind=poisson,rate=30 --constraint kind=max_requests,count="
                                        + size),
                command(
                        "run, a trace",
                        "requests",
                        List.of(1000, 100_000, 1_000_000),
                        size -> "run --output a.json --profile replay --data kind=trace,path=" + samples.trace(size)),
                command(
                        "run, live",
                        "requests",
                        List.of(20, 2000, 20_000),
                        size -> "run --output a.json --backend target=" + url
                                + " --data prompt_tokens=128,output_tokens=16 --profile kind=concurrent,streams=64 --constraint kind=max_requests,count="
                                + size),
                command(
                        "benchmark, auto-tune",
                        "requests a point",
                        List.of(100, 10_000, 100_000),
                        size ->
                                "benchmark --backend kind=sim --auto-tune --axis concurrency --max-total-seconds 9999999 --min-requests "
                                        + size),
                command(
                        "analyze, a table",
                        "curves",
                        List.of(1, 100, 1000),
                        size -> "analyze --slo ttft=300ms " + samples.sweeps(size)),
                command(
                        "analyze, to HTML",
                        "curves",
                        List.of(1, 4, 40),
                        size -> "analyze --output a.html " + samples.sweeps(size)),
                command(
                        "analyze, a report",
                        "requests",
                        List.of(100, 20_000, 200_000),
                        size -> "analyze " + samples.report(size)),
                command(
                        "compare",
                        "requests",
                        List.of(100, 20_000, 200_000),
                        size -> "compare " + samples.report(size) + " " + samples.report(size)),
                command(
                        "calibrate",
                        "points",
                        List.of(3, 6, 60),
                        size ->
                                "calibrate --backend kind=sim,model=llama-3.1-8b,gpu=h100 --data prompt_tokens=256,output_tokens=128 --no-leave-one-out --output cal.json "
                                        + samples.batchedSweep(size)),
                command(
                        "plan",
                        "batch caps",
                        List.of(1, 3, 30),
                        size ->
                                "plan --backend kind=sim,model=llama-3.1-8b --data prompt_tokens=512,output_tokens=256 --demand 50 --slo ttft_p95=1s --price h100=2.5 --max-num-seqs "
                                        + IntStream.rangeClosed(1, size)
                                                .mapToObj(i -> String.valueOf(24 + 8 * i))
                                                .collect(Collectors.joining(","))),
                command("validate", "trials", List.of(1, 24, 240), size -> "validate --trials " + size),
                command("reference", "", ONCE, _ -> "reference"),
                command("kernels --quick", "", ONCE, _ -> "kernels --quick"));
    }

    private static Path jarOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private Job command(String name, String unit, List<Integer> sizes, IntFunction<String> line) {
        return new Job(
                name,
                unit,
                sizes,
                size -> Costs.ofProcess(
                        samples.folder(),
                        Pattern.compile(" ")
                                .splitAsStream(line.apply(size))
                                .collect(Collectors.toCollection(() -> new ArrayList<>(List.of(launcher))))));
    }

    private List<Job> library() {
        return List.of(
                new Job(
                        "Run.execute",
                        "requests",
                        List.of(1000, 500_000, 5_000_000),
                        size -> Costs.ofCall(() -> Run.execute(
                                RunSpec.of(new RunOptions()
                                        .profile("kind=poisson,rate=30")
                                        .constraint("kind=max_requests,count=" + size)),
                                RunListener.NONE))),
                new Job("CurveSource.analyze", "curves", List.of(1, 100, 1000), size -> {
                    CurveSource source = CurveSource.of(samples.sweeps(size));
                    return Costs.ofCall(() -> source.analyze(Latency.DEFAULT, List.of(Slo.parse("ttft=300ms"))));
                }));
    }

    private List<Job> routes() {
        return Stream.concat(
                        Stream.of("/health", "/v1/models", "/metrics")
                                .map(path -> new Job(
                                        "GET " + path,
                                        "",
                                        ONCE,
                                        _ -> Costs.ofRequest(
                                                client,
                                                HttpRequest.newBuilder(URI.create(url + path))
                                                        .build()))),
                        Stream.of(
                                post("/v1/completions", "\"prompt\":\"%s\""),
                                post("/v1/chat/completions", "\"messages\":[{\"role\":\"user\",\"content\":\"%s\"}]")))
                .toList();
    }

    private Job post(String path, String prompt) {
        return new Job(
                "POST " + path,
                "words",
                List.of(10, 1000, 10_000),
                words -> Costs.ofRequest(
                        client,
                        HttpRequest.newBuilder(URI.create(url + path))
                                .POST(BodyPublishers.ofString(
                                        "{\"max_tokens\":1," + prompt.formatted(" word".repeat(words)) + "}"))
                                .build()));
    }
}
