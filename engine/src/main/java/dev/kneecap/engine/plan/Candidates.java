package dev.kneecap.engine.plan;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.engine.spec.DescribedServer;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Limit;
import dev.kneecap.sim.catalogue.Catalogue;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.node.ObjectNode;

/**
 * The deployments that a plan's options ask about. Prices ask for a search of hardware; the limits are searched with
 * it only where no measured server has its own.
 */
record Candidates(PlanOptions options, ObjectNode keys, DescribedServer described) {
    private static final List<Integer> USUAL_TP = List.of(1, 2, 4, 8);
    private static final List<Integer> USUAL_SEQS = List.of(16, 32, 64, 128, 256, 512, 1024);
    private static final List<Integer> USUAL_TOKENS = List.of(512, 1024, 2048, 4096, 8192, 16_384);
    private static final int MAX_CANDIDATES = 100_000;

    /** The server as it is. */
    static Candidate of(ServerSpec server) {
        return new Candidate(
                server.placement().gpu().name(),
                server.placement().tp(),
                server.batching().maxNumSeqs(),
                server.batching().maxNumBatchedTokens());
    }

    /** By the catalogue's name for each GPU. */
    static Map<String, Double> prices(PlanOptions options) {
        var prices = new TreeMap<String, Double>();
        options.pricePerGpuHour().forEach((gpu, price) -> {
            BadInputException.require(price > 0 && price <= 1e9, "--price: that of " + gpu + " must be above zero");
            prices.put(BadInputException.at("--price", () -> Catalogue.gpu(gpu)).name(), price);
        });
        return prices;
    }

    /** Refuses what is wrong whatever a fit finds. {@code standIn} is whether that fit will not know the hardware. */
    static void check(PlanOptions options, ObjectNode keys, boolean standIn) {
        boolean priced = !options.pricePerGpuHour().isEmpty();
        BadInputException.require(
                !standIn || (!priced && options.tp().isEmpty()),
                "--price and --tp need the model and GPU that were measured, which the report does not give; add --backend model=...,gpu=...");
        BadInputException.require(
                !priced
                        || !keys.has("gpu")
                        || prices(options)
                                .containsKey(BadInputException.at(
                                                "--backend",
                                                () -> Catalogue.gpu(
                                                        keys.path("gpu").asString("")))
                                        .name()),
                "--price: there is none for the GPU that --backend names");
        requireWithin("--tp", options.tp(), 64);
        requireWithin("--max-num-seqs", options.maxNumSeqs(), 1_000_000);
        requireWithin("--max-num-batched-tokens", options.maxNumBatchedTokens(), Request.MAX_TOKENS);
    }

    private static void requireWithin(String option, List<Integer> given, int most) {
        BadInputException.require(
                given.stream().allMatch(value -> value >= 1 && value <= most),
                "%s must be from 1 to %,d".formatted(option, most));
    }

    /** Whether the plan sets this limit, and does not leave it as it was on the server that was measured. */
    boolean sets(Limit limit) {
        List<Integer> listed = limit == Limit.MAX_NUM_SEQS ? options.maxNumSeqs() : options.maxNumBatchedTokens();
        return keys.has(limit.key())
                || !listed.isEmpty()
                || !options.pricePerGpuHour().isEmpty();
    }

    /** vLLM does not start with a token budget below its batch cap. */
    List<Candidate> list() {
        Candidate own = of(described.server());
        boolean priced = !options.pricePerGpuHour().isEmpty();
        BadInputException.require(
                !described.isStandIn() || (!priced && options.tp().isEmpty()), DescribedServer.NO_HARDWARE);
        Set<String> gpus = priced ? prices(options).keySet() : Set.of(own.gpu());

        boolean tunes = priced && described.calibration() == null;
        List<Integer> tps = values(options.tp(), priced && !keys.has("tp") ? USUAL_TP : List.of(own.tp()));
        List<Integer> caps = values(
                options.maxNumSeqs(), tunes && !keys.has("max_num_seqs") ? USUAL_SEQS : List.of(own.maxNumSeqs()));
        List<Integer> budgets = values(
                options.maxNumBatchedTokens(),
                tunes
                                && !keys.has("max_num_batched_tokens")
                                && described.server().batching().chunkedPrefill()
                        ? USUAL_TOKENS
                        : List.of(own.maxNumBatchedTokens()));
        BadInputException.require(
                (long) gpus.size() * tps.size() * caps.size() * budgets.size() <= MAX_CANDIDATES,
                "a plan may have at most %,d candidates".formatted(MAX_CANDIDATES));
        List<Candidate> candidates = gpus.stream()
                .flatMap(gpu -> tps.stream()
                        .flatMap(tp -> caps.stream()
                                .flatMap(cap -> budgets.stream().map(budget -> new Candidate(gpu, tp, cap, budget)))))
                .filter(candidate -> candidate.maxNumBatchedTokens() >= candidate.maxNumSeqs()
                        || (described.calibration() != null && caps.size() * budgets.size() == 1))
                .toList();
        BadInputException.require(!candidates.isEmpty(), "max_num_batched_tokens must be at least max_num_seqs");
        return candidates;
    }

    private static List<Integer> values(List<Integer> given, List<Integer> otherwise) {
        return given.isEmpty() ? otherwise : given.stream().distinct().sorted().toList();
    }
}
