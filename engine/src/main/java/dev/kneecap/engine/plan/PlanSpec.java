package dev.kneecap.engine.plan;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.plan.Prices;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.run.Workloads;
import dev.kneecap.engine.spec.DescribedServer;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.catalogue.Catalogue;
import dev.kneecap.sim.plan.Question;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.node.ObjectNode;

/** A plan's options, checked. */
public record PlanSpec(
        ObjectNode backendKeys,
        DescribedServer described,
        Question question,
        Prices prices,
        List<Candidate> candidates) {
    private static final List<Integer> USUAL_TP = List.of(1, 2, 4, 8);
    private static final List<Integer> USUAL_SEQS = List.of(16, 32, 64, 128, 256, 512, 1024);
    private static final List<Integer> USUAL_TOKENS = List.of(512, 1024, 2048, 4096, 8192, 16_384);
    private static final int MAX_CANDIDATES = 100_000;

    /** Throws {@link BadInputException} for any option that cannot be honoured. */
    public static PlanSpec of(PlanOptions options) {
        ObjectNode keys = RunOptions.parse("--backend", options.backend(), "kind");
        BadInputException.require(
                !keys.has("replicas") && !keys.has("kernels"),
                "--backend: a plan finds its own replicas, and takes no kernels");
        BadInputException.require(
                keys.has("model") || keys.has("calibration"), "--backend: model or calibration is required");
        BadInputException.require(
                options.requests().has("data"),
                "--data is required, as in --data prompt_tokens=1024,output_tokens=256");
        DescribedServer described = new Fields("--backend", keys).read(fields -> {
            fields.only("kind", "sim");
            return DescribedServer.read(fields);
        });
        RunSpec run = RunSpec.of(options.requests());
        Workload workload = Workloads.lengths(run);
        double outputTokens = Objects.requireNonNull(Workloads.means(workload).output());
        Demand demand = demand(options);
        BadInputException.require(
                outputTokens > 1
                        || demand.slos().stream()
                                .allMatch(slo -> Set.of(Latency.Metric.TTFT, Latency.Metric.E2E)
                                        .contains(slo.latency().metric())),
                "--slo: replies of one token have no TPOT and no stall");
        var prices = new Prices(prices(options), outputTokens * demand.requestsPerSecond());
        ServerSpec server = described.server();
        BadInputException.require(
                !keys.has("gpu")
                        || prices.perGpuHour()
                                .containsKey(server.placement().gpu().name()),
                "--price: there is none for the GPU that --backend names");
        return new PlanSpec(
                keys,
                described,
                new Question(
                        server,
                        described.calibration(),
                        workload,
                        demand,
                        run.seed().value()),
                prices,
                candidates(options, keys, server, prices));
    }

    private static Demand demand(PlanOptions options) {
        BadInputException.require(!options.slos().isEmpty(), "--slo is required, as in --slo ttft_p95=500ms");
        BadInputException.require(
                options.requestsPerSecond() >= 0.001 && options.requestsPerSecond() <= 1e6,
                "--demand must be from 0.001 to 1,000,000 requests a second");
        BadInputException.require(
                options.headroom() >= 0 && options.headroom() <= 5,
                "--headroom must be a share from 0 to 5, such as 0.2");
        List<Slo> slos = options.slos().stream()
                .map(slo -> new Slo(named(slo.latency()), slo.limitMs()))
                .toList();
        return new Demand(
                options.requestsPerSecond(),
                options.headroom(),
                slos,
                named(Objects.requireNonNullElse(
                        options.latency(), slos.getFirst().latency())));
    }

    private static Latency named(Latency latency) {
        return latency.statistic() == Latency.Statistic.TYPICAL
                ? new Latency(latency.metric(), Latency.Statistic.P50)
                : latency;
    }

    private static Map<String, Double> prices(PlanOptions options) {
        BadInputException.require(
                !options.pricePerGpuHour().isEmpty(),
                "--price is required, for each GPU to consider, as in --price h100=2.50");
        var prices = new TreeMap<String, Double>();
        options.pricePerGpuHour().forEach((gpu, price) -> {
            BadInputException.require(price > 0 && price <= 1e9, "--price: that of " + gpu + " must be above zero");
            prices.put(BadInputException.at("--price", () -> Catalogue.gpu(gpu)).name(), price);
        });
        return prices;
    }

    /** vLLM does not start with a token budget below its batch cap. */
    private static List<Candidate> candidates(PlanOptions options, ObjectNode keys, ServerSpec server, Prices prices) {
        ServerSpec.Batching batching = server.batching();
        List<Integer> tps = values(
                "--tp",
                options.tp(),
                64,
                keys.has("tp") ? List.of(server.placement().tp()) : USUAL_TP);
        List<Integer> caps = values(
                "--max-num-seqs",
                options.maxNumSeqs(),
                1_000_000,
                keys.has("max_num_seqs") ? List.of(batching.maxNumSeqs()) : USUAL_SEQS);
        List<Integer> budgets = values(
                "--max-num-batched-tokens",
                options.maxNumBatchedTokens(),
                Request.MAX_TOKENS,
                keys.has("max_num_batched_tokens") || !batching.chunkedPrefill()
                        ? List.of(batching.maxNumBatchedTokens())
                        : USUAL_TOKENS);
        BadInputException.require(
                (long) prices.perGpuHour().size() * tps.size() * caps.size() * budgets.size() <= MAX_CANDIDATES,
                "a plan may have at most %,d candidates".formatted(MAX_CANDIDATES));
        List<Candidate> candidates = prices.perGpuHour().keySet().stream()
                .flatMap(gpu -> tps.stream()
                        .flatMap(tp -> caps.stream()
                                .flatMap(cap -> budgets.stream().map(budget -> new Candidate(gpu, tp, cap, budget)))))
                .filter(candidate -> candidate.maxNumBatchedTokens() >= candidate.maxNumSeqs())
                .toList();
        BadInputException.require(!candidates.isEmpty(), "max_num_batched_tokens must be at least max_num_seqs");
        return candidates;
    }

    private static List<Integer> values(String option, List<Integer> given, int most, List<Integer> otherwise) {
        BadInputException.require(
                given.stream().allMatch(value -> value >= 1 && value <= most),
                "%s must be from 1 to %,d".formatted(option, most));
        return given.isEmpty() ? otherwise : given.stream().distinct().sorted().toList();
    }
}
