package dev.kneecap.jmh.accuracy;

import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.fit.Errors;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.plan.Ceiling;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.analysis.search.auto.AutoSearch;
import dev.kneecap.engine.jobs.JobRunner;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.plan.Plan;
import dev.kneecap.engine.plan.PlanOptions;
import dev.kneecap.engine.plan.PlanSpec;
import dev.kneecap.engine.run.Run;
import dev.kneecap.engine.run.RunListener;
import dev.kneecap.engine.spec.CalibrationFile;
import dev.kneecap.engine.spec.DescribedServer;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.sim.calibrate.Calibrator;
import dev.kneecap.sim.calibrate.Hypothesis;
import dev.kneecap.sim.calibrate.Support;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Scores the way from a short run to a count of replicas, on random simulated servers whose truth is known. The plan is
 * told nothing of the server.
 */
public final class PlanStudy {
    private static final List<String> SERVERS = List.of(
            "model=qwen3-8b,gpu=l40s",
            "model=llama-3.1-8b,gpu=a100",
            "model=llama-3.1-70b,gpu=h200,tp=2",
            "model=qwen3-30b-a3b,gpu=h100",
            "model=llama-2-7b,gpu=rtx4090",
            "model=qwen3-32b,gpu=h100,dtype=fp8");
    private static final String SLO = "ttft_p95=500ms";
    private static final int DEFAULT_SERVERS = 24;

    private PlanStudy() {}

    enum Method {
        AUTO("`auto` for two minutes"),
        AUTO_BLIND("The same, with no `/metrics`"),
        STREAMS_BLIND("4, 32 and 128 streams for 15 s each, with no `/metrics`");

        private final String description;

        Method(String description) {
            this.description = description;
        }

        RunOptions options() {
            return this == STREAMS_BLIND
                    ? new RunOptions()
                            .profile("kind=concurrent,streams=4,32,128")
                            .constraint("kind=max_duration,seconds=15")
                    : new RunOptions().profile("kind=auto").set("limits", "max_total_seconds=120", "kind");
        }
    }

    /** The truth is planned for the demand that the plan came to. */
    record Scored(Planned plan, Planned truth) {
        Ceiling single() {
            return Objects.requireNonNull(plan.single());
        }

        double trueRate() {
            return Objects.requireNonNull(truth.single()).requestsPerSecond();
        }

        Interval interval() {
            return Objects.requireNonNull(single().interval());
        }

        /** Where the run never came near the limit, the plan claims only a lower bound. */
        boolean isBound() {
            return single().limit() == Ceiling.Limit.MEASUREMENTS;
        }

        boolean isRight() {
            return isBound() ? interval().low() <= trueRate() : interval().holds(trueRate());
        }

        int spareReplicas() {
            return replicas(plan) - replicas(truth);
        }

        boolean hasEnoughToBeSure() {
            return plan.replicasToBeSure(Objects.requireNonNull(plan.cheapest()))
                            .orElse(Long.MAX_VALUE)
                    >= replicas(truth);
        }

        private static int replicas(Planned plan) {
            return Objects.requireNonNull(plan.cheapest()).offer().replicas();
        }
    }

    /** Takes a folder to work in, and optionally the number of servers and the first one's seed. */
    public static void main(String[] args) {
        int servers = args.length > 1 ? Integer.parseInt(args[1]) : DEFAULT_SERVERS;
        int first = args.length > 2 ? Integer.parseInt(args[2]) : 0;
        System.out.println(
                "\nFrom a short run to a count of replicas\n\n| Measured with | Only a lower bound | Error in the rate | Interval holds it | Its reach | Replicas: too few / right / too many | Enough to be sure |\n|---|---|---|---|---|---|---|");
        for (Method method : Method.values()) {
            System.out.println(row(
                    method,
                    IntStream.range(first, first + servers)
                            .parallel()
                            .mapToObj(seed -> score(Path.of(args[0]), seed, method))
                            .toList()));
        }
    }

    private static String row(Method method, List<Scored> scores) {
        Function<Predicate<Scored>, Long> count =
                test -> scores.stream().filter(test).count();
        return "| %s | %d | %s | %d of %d | %s | %d / %d / %d | %d |"
                .formatted(
                        method.description,
                        count.apply(Scored::isBound),
                        AccuracyStudy.cell(Errors.of(scores.stream()
                                .filter(each -> !each.isBound())
                                .mapToDouble(each -> each.single().requestsPerSecond() / each.trueRate() - 1))),
                        count.apply(Scored::isRight),
                        scores.size(),
                        AccuracyStudy.cell(Errors.of(scores.stream()
                                .mapToDouble(each -> 1
                                        - each.interval().low() / each.single().requestsPerSecond()))),
                        count.apply(each -> each.spareReplicas() < 0),
                        count.apply(each -> each.spareReplicas() == 0),
                        count.apply(each -> each.spareReplicas() > 0),
                        count.apply(Scored::hasEnoughToBeSure));
    }

    static Scored score(Path folder, int seed, Method method) {
        var random = new SplittableRandom(seed);
        String backend = "kind=sim,calibration="
                + server(folder.resolve("server-" + seed + ".json"), SERVERS.get(seed % SERVERS.size()), random);
        int prompt = random.nextInt(200, 900);
        int reply = random.nextInt(50, 250);
        String data = "prompt_tokens=%d,prompt_tokens_stdev=%d,output_tokens=%d,output_tokens_stdev=%d"
                .formatted(prompt, prompt / 4, reply, reply / 4);
        Path report = folder.resolve(method + "-" + seed + ".json");
        RunOptions run = method.options().backend(backend).data(data).slo(SLO).set("seed", "" + seed, "value");
        var _ = Run.execute(asIfLive(RunSpec.of(run.output(report.toString()))), RunListener.NONE);
        JsonNode saved = JsonMapper.shared().readTree(report);
        // A plan would otherwise take the truth from the report.
        saved.withObject("/config/spec").putObject("backend").put("kind", "openai_http");
        if (method != Method.AUTO) {
            saved.findParents("kv_usage")
                    .forEach(view -> ((ObjectNode) view).remove(List.of("running", "waiting", "kv_usage")));
        }
        AtomicFile.write(report, OutputFiles.json(saved));
        Planned plan = plan(report, "kind=sim", data, "10x");
        return new Scored(plan, plan(null, backend, data, "" + plan.demand().requestsPerSecond()));
    }

    /** A simulated server's own search spends time freely. */
    private static RunSpec asIfLive(RunSpec run) {
        return new RunSpec(
                run.config(),
                run.backend(),
                run.variants(),
                run.data(),
                run.tokenizer(),
                run.search() instanceof AutoSearch auto ? AutoSearch.of(auto.knob(), auto.slos()) : run.search(),
                run.repeats(),
                run.template(),
                run.seed(),
                run.budget(),
                run.latency(),
                run.slos(),
                run.outputFolder(),
                run.outputs());
    }

    /** A catalogue server with other limits and speeds, and a front end. */
    private static Path server(Path file, String hardware, SplittableRandom random) {
        ObjectNode keys = RunOptions.parse("--backend", hardware, "kind")
                .put("max_num_seqs", List.of(12, 24, 48, 96, 256).get(random.nextInt(5)))
                .put("max_num_batched_tokens", List.of(1024, 2048, 8192).get(random.nextInt(3)));
        var terms = new EnumMap<Term, Double>(Map.of(
                Term.REQUEST_MS,
                random.nextDouble(30),
                Term.LAG_STEPS,
                random.nextDouble(1),
                Term.RUNNING_MS,
                random.nextDouble(0.2)));
        Stream.of(Term.values())
                .filter(Term::isPartOfAStep)
                .forEach(term -> terms.put(term, random.nextDouble(0.7, 1.4)));
        var made = new Calibrator.Result(
                new Hypothesis(new Terms(terms), Map.of()), List.of(), false, new Support(0, 0, 1, 1), List.of());
        AtomicFile.write(
                file,
                OutputFiles.json(CalibrationFile.of(
                                SimBackend.of(keys).model(), DescribedServer.settings(keys), false, made, List.of())
                        .toJson()));
        return file;
    }

    private static Planned plan(@Nullable Path report, String backend, String data, String demand) {
        return Plan.execute(
                PlanSpec.of(new PlanOptions(
                        report,
                        backend,
                        new RunOptions().data(data),
                        demand,
                        PlanOptions.DEFAULT_HEADROOM,
                        List.of(Slo.parse(SLO)),
                        null,
                        Map.of(),
                        List.of(),
                        List.of(),
                        List.of())),
                JobRunner.LOCAL);
    }
}
