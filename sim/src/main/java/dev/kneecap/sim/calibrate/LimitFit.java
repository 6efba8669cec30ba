package dev.kneecap.sim.calibrate;

import static dev.kneecap.sim.calibrate.Misfit.TELLING;

import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.sim.batch.ServerSpec;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the terms together with any limit that nobody stated. A limit leaves its default only if the data demands it. */
record LimitFit(Misfit misfit, ServerSpec server, Set<Limit> unstated) {
    private static final List<Integer> BUDGETS = List.of(512, 1024, 2048, 4096, 8192, 16_384);
    private static final int MAX_ROUNDS = 2;
    private static final int USUAL_BUDGET = 2048;
    /** A screened value is fitted unless it scores this many times worse. */
    private static final double PROMISING = 1.5;

    /** A TTFT this many times that of the lightest point was spent in a queue. */
    private static final double QUEUED = 4;

    private static final double CAP_STEP = 1.05;
    private static final double FULL_POOL = 0.95;

    /** The best fit under the default token budget, if this one has another that the data does not single out. */
    Optional<Hypothesis> alternativeTo(Hypothesis fit) {
        if (!fit.limits().containsKey(Limit.MAX_NUM_BATCHED_TOKENS) || identifiesItsBudget(fit)) {
            return Optional.empty();
        }
        var others = EnumSet.copyOf(unstated);
        others.remove(Limit.MAX_NUM_BATCHED_TOKENS);
        return Optional.of(new LimitFit(misfit, server, others).find());
    }

    /**
     * Whether half and twice its token budget both fit clearly worse. A convoy shows nothing: some budget or other will match its TTFT by chance.
     */
    private boolean identifiesItsBudget(Hypothesis fit) {
        if (misfit.movesInConvoys()) {
            return false;
        }
        int budget = fit.valueOf(Limit.MAX_NUM_BATCHED_TOKENS, server);
        UnaryOperator<Hypothesis> adjusted = misfit.adjusterAt(fit);
        return IntStream.of(budget / 2, 2 * budget)
                .parallel()
                .mapToObj(
                        other -> TermFit.afresh(misfit, adjusted.apply(fit.with(Limit.MAX_NUM_BATCHED_TOKENS, other))))
                .allMatch(other -> misfit.cost(other) > misfit.cost(fit) + TELLING);
    }

    Hypothesis find() {
        Hypothesis best = TermFit.afresh(misfit, Hypothesis.CATALOGUE);
        if (unstated.isEmpty() || misfit.cost(best) <= TELLING) {
            return best;
        }
        // Under these the server is so unlike its default self that the terms have to be found from the start.
        best = bestOf(best, Limit.MAX_NUM_SEQS, likelyCap().stream());
        best = bestOf(best, Limit.MAX_NUM_BATCHED_TOKENS, likelyBudgets(best));
        for (int round = 0; round < MAX_ROUNDS; round++) {
            Hypothesis next = improved(best);
            if (next.equals(best)) {
                break;
            }
            best = next;
        }
        return withBudgetForCap(best);
    }

    /**
     * A step has to take its share of the prompts, so a small budget holds the batch at the same level as a cap would:
     * the budget times the replies' share of all tokens.
     */
    private Hypothesis withBudgetForCap(Hypothesis fit) {
        if (!fit.limits().containsKey(Limit.MAX_NUM_SEQS) || !isSought(Limit.MAX_NUM_BATCHED_TOKENS)) {
            return fit;
        }
        Support lengths = misfit.predict(fit).getLast().conditions();
        double tokens = fit.valueOf(Limit.MAX_NUM_SEQS, server) * (1 + lengths.promptTokens() / lengths.outputTokens());
        return BUDGETS.stream()
                .filter(budget -> Math.abs(Math.log(budget / tokens)) < Math.log(2) / 2)
                .map(budget -> TermFit.afresh(
                        misfit, with(fit.without(Limit.MAX_NUM_SEQS), Limit.MAX_NUM_BATCHED_TOKENS, budget)))
                .filter(other -> score(other) < score(fit))
                .findFirst()
                .orElse(fit);
    }

    private Hypothesis bestOf(Hypothesis now, Limit limit, IntStream values) {
        if (!isSought(limit) || misfit.cost(now) <= TELLING) {
            return now;
        }
        List<Hypothesis> fits = values.filter(value -> value != limit.of(server))
                .parallel()
                .mapToObj(value -> TermFit.afresh(misfit, now.with(limit, value)))
                .toList();
        return Stream.concat(Stream.of(now), fits.stream())
                .min(Comparator.comparingDouble(this::score))
                .orElseThrow();
    }

    /** Room for one prompt, and the most common default. */
    private IntStream likelyBudgets(Hypothesis fit) {
        double promptTokens = misfit.predict(fit).getFirst().conditions().promptTokens();
        return IntStream.of(
                        Math.max(BUDGETS.getFirst(), Integer.highestOneBit((int) (1.5 * promptTokens))), USUAL_BUDGET)
                .distinct();
    }

    /** Other limits are screened with a single step of the terms, and only the most promising is fitted. */
    private Hypothesis improved(Hypothesis now) {
        List<Hypothesis> caps = choices(now, Limit.MAX_NUM_SEQS).toList();
        // A small budget holds a batch back as a cap does, so with a cap the two are tried together.
        Stream<Hypothesis> others = now.limits().containsKey(Limit.MAX_NUM_SEQS)
                ? caps.stream().flatMap(cap -> choices(cap, Limit.MAX_NUM_BATCHED_TOKENS))
                : Stream.concat(caps.stream(), choices(now, Limit.MAX_NUM_BATCHED_TOKENS));
        return others.filter(other -> !other.equals(now)).toList().parallelStream()
                .map(misfit.adjusterAt(now))
                .min(Comparator.comparingDouble(this::score))
                .filter(other -> score(other) < PROMISING * score(now))
                .map(other -> TermFit.afresh(misfit, other))
                .filter(other -> score(other) < score(now))
                .orElse(now);
    }

    private Stream<Hypothesis> choices(Hypothesis now, Limit limit) {
        return isSought(limit)
                ? Stream.concat(Stream.of(limit.of(server), now.valueOf(limit, server)), values(now, limit).stream())
                        .distinct()
                        .map(value -> with(now, limit, value))
                : Stream.of(now);
    }

    /** A pool that the server showed to be full hides any cap, and a budget shows in TTFT. */
    private boolean isSought(Limit limit) {
        Stream<Evidence.Observed> points = misfit.observed().stream();
        return unstated.contains(limit)
                && switch (limit) {
                    case MAX_NUM_SEQS ->
                        points.flatMap(point -> Stream.ofNullable(point.server().kvUsage()))
                                .allMatch(usage -> usage.max() < FULL_POOL);
                    case MAX_NUM_BATCHED_TOKENS ->
                        points.anyMatch(point -> point.noise().containsKey(Figure.TTFT));
                };
    }

    /** The values of a limit that are worth telling apart, in rising order. */
    List<Integer> values(Hypothesis fit, Limit limit) {
        if (limit == Limit.MAX_NUM_BATCHED_TOKENS) {
            return BUDGETS;
        }
        OptionalInt shown = shownBatch();
        if (shown.isPresent()) {
            return List.of(shown.getAsInt());
        }
        // Above what the points would fill, all caps fit alike.
        int filled = mostRunning(misfit.predict(fit).stream().map(Evidence.Predicted::server))
                .orElse(1);
        int most = filled < fit.valueOf(limit, server) ? filled : filled * 3 / 2 + 1;
        return IntStream.iterate(
                        most, cap -> 3 * cap >= 2 * filled, cap -> Math.min(cap - 1, (int) Math.ceil(cap / CAP_STEP)))
                .boxed()
                .toList()
                .reversed();
    }

    /** The most requests that the server itself said were running at once. */
    private OptionalInt shownBatch() {
        return mostRunning(misfit.observed().stream().map(Evidence.Observed::server));
    }

    private static OptionalInt mostRunning(Stream<ServerStats> points) {
        return points.flatMap(point -> Stream.ofNullable(point.running()))
                .mapToInt(running -> (int) Math.ceil(running.max()))
                .filter(most -> most > 0)
                .max();
    }

    /** Where requests queued, the batch was at its cap for much of the time. */
    private OptionalInt likelyCap() {
        List<Evidence.Observed> points = misfit.observed();
        return shownBatch().isPresent()
                ? shownBatch()
                : points.stream()
                        .filter(point -> isQueued(point, points.getFirst()))
                        .mapToInt(point -> (int)
                                Math.ceil(point.decoding() / server.replicas().count() - 0.1))
                        .filter(batch -> batch > 0 && batch < Limit.MAX_NUM_SEQS.of(server))
                        .max();
    }

    private static boolean isQueued(Evidence.Observed point, Evidence.Observed lightest) {
        return Stream.of(Figure.TTFT, Figure.TTFT_P95)
                .anyMatch(figure -> point.values().getOrDefault(figure, 0.0)
                        > QUEUED * lightest.values().getOrDefault(figure, Double.NaN));
    }

    private Hypothesis with(Hypothesis fit, Limit limit, int value) {
        return value == limit.of(server) ? fit.without(limit) : fit.with(limit, value);
    }

    private double score(Hypothesis fit) {
        return misfit.cost(fit) + fit.limits().size() * TELLING;
    }
}
