package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Fits a server to evidence.
 *
 * @param unstated what the user did not say of the server, and the fit may therefore find
 */
public record Calibrator(Evidence evidence, ServerSpec server, Set<Unstated> unstated) {
    /** A limit other than the default has to make the data this much more probable, in units of the fit's cost. */
    private static final double LIMIT_PENALTY = 3;

    private static final int USUAL_BUDGET = 2048;
    private static final int LEAST_BUDGET = 512;
    private static final int MAX_FOLDS = 10;
    private static final int TRIALS = 24;
    private static final double USUAL_REQUEST_MS = 10;

    /** A longer TTFT is spent in a queue, and says little of the front end. */
    private static final double MOST_TELLING_MS = 2000;

    public enum Unstated implements Keyed {
        KV_BLOCKS,
        MAX_NUM_SEQS,
        MAX_NUM_BATCHED_TOKENS
    }

    public record Result(Hypothesis hypothesis, Support support, List<ComparedPoint> points) {}

    /** Fits the chosen points and predicts all; and may predict each chosen one from a fresh fit to the others. */
    public Result calibrate(List<Integer> chosen, boolean leavesOut) {
        List<Integer> all = IntStream.range(0, evidence.points().size()).boxed().toList();
        List<Integer> usable = chosen.stream()
                .filter(point -> !evidence.points().get(point).noise().isEmpty())
                .toList();
        BadInputException.require(
                !usable.isEmpty(), "no point has a throughput or a latency that shows the server's own speed");
        int folds = leavesOut && usable.size() > 1 ? Math.min(MAX_FOLDS, usable.size()) : 0;
        // The last of these fits leaves nothing out.
        List<Hypothesis> fits = IntStream.rangeClosed(0, folds)
                .parallel()
                .mapToObj(fold -> fit(usable.stream()
                        .filter(point -> folds == 0 || usable.indexOf(point) % folds != fold)
                        .toList()))
                .toList();
        List<Evidence.Predicted> predictions = evidence.predict(fits.getLast(), all, Evidence.Effort.REPORT);
        Support support = Support.over(usable.stream()
                .map(point -> predictions.get(point).conditions())
                .toList());
        return new Result(
                fits.getLast(),
                support,
                all.stream()
                        .map(point -> {
                            Evidence.Observed observed = evidence.points().get(point);
                            Map<Figure, Double> leftOut = folds == 0 || !usable.contains(point)
                                    ? Map.of()
                                    : evidence.predict(
                                                    fits.get(usable.indexOf(point) % folds),
                                                    List.of(point),
                                                    Evidence.Effort.REPORT)
                                            .getFirst()
                                            .values();
                            return new ComparedPoint(
                                    observed.load(),
                                    observed.values(),
                                    usable.contains(point) ? observed.noise().keySet() : Set.of(),
                                    predictions.get(point).values(),
                                    leftOut,
                                    support.doubts(predictions.get(point).conditions()));
                        })
                        .toList());
    }

    /** From these points alone. */
    public Hypothesis fit(List<Integer> points) {
        List<Evidence.Predicted> catalogue = evidence.predict(Hypothesis.CATALOGUE, points, Evidence.Effort.SEARCH);
        Evidence.Observed lightest = evidence.points().get(points.getFirst());
        List<Unknown> unknowns = unknowns(lightest, catalogue.getLast().conditions());
        Terms start = firstGuesses(lightest, catalogue.getFirst())
                .min(Comparator.comparingDouble(guess -> new TermFit(
                                evidence, points, unknowns, Hypothesis.CATALOGUE.with(guess), Evidence.Effort.SEARCH)
                        .startCost()))
                .orElseThrow();
        Function<Hypothesis, TermFit.Result> search = limits ->
                new TermFit(evidence, points, unknowns, limits.with(start), Evidence.Effort.SEARCH).run(TRIALS);
        TermFit.Result best = search.apply(Hypothesis.CATALOGUE);
        double bar = best.cost() - LIMIT_PENALTY;
        for (Hypothesis other : otherLimits(points, catalogue.getFirst().conditions())) {
            if (bar > LIMIT_PENALTY) {
                TermFit.Result fitted = search.apply(other);
                best = fitted.cost() < bar ? fitted : best;
                bar = Math.min(bar, fitted.cost());
            }
        }
        // Equal requests in a closed loop move in convoys, which a short simulation may not see break up.
        var longer = new TermFit(evidence, points, unknowns, best.hypothesis(), Evidence.Effort.REPORT);
        return (longer.startCost() > best.cost() + 2 * LIMIT_PENALTY ? longer.run(TRIALS / 4) : best).hypothesis();
    }

    private List<Unknown> unknowns(Evidence.Observed lightest, Support heaviest) {
        double ttftMs = Math.min(lightest.values().getOrDefault(Figure.TTFT, USUAL_REQUEST_MS), MOST_TELLING_MS);
        return Stream.<Unknown>of(
                        new Unknown.Factor(Term.STEP, 0.2),
                        new Unknown.Factor(Term.TOKEN, 0.2),
                        new Unknown.Factor(Term.CONTEXT, 0.15),
                        new Unknown.Factor(Term.SEQUENCE, 0.6),
                        new Unknown.Factor(Term.KV_POOL, 0.2),
                        new Unknown.Delay(Term.REQUEST_MS, USUAL_REQUEST_MS, ttftMs),
                        new Unknown.Delay(Term.LAG_STEPS, 1, 2),
                        new Unknown.Delay(Term.RUNNING_MS, 0.1, ttftMs / Math.max(1, heaviest.mostBatch())))
                .filter(each -> each.term() != Term.KV_POOL || unstated.contains(Unstated.KV_BLOCKS))
                .toList();
    }

    /** The lightest point tells how much slower than the catalogue the server is on the whole, which may be far. A CPU is slower again at prompts, so that is tried as well. */
    private static Stream<Terms> firstGuesses(Evidence.Observed lightest, Evidence.Predicted catalogue) {
        double slower = Stream.of(Figure.TPOT, Figure.E2E, Figure.THROUGHPUT, Figure.TTFT)
                .filter(lightest.noise()::containsKey)
                .mapToDouble(figure -> Math.pow(
                        lightest.values().getOrDefault(figure, Double.NaN)
                                / catalogue.values().getOrDefault(figure, Double.NaN),
                        figure == Figure.THROUGHPUT ? -1 : 1))
                .filter(Double::isFinite)
                .findFirst()
                .orElse(1);
        var values = new HashMap<>(
                Map.of(Term.REQUEST_MS, USUAL_REQUEST_MS / 2, Term.LAG_STEPS, 0.3, Term.RUNNING_MS, 0.03));
        Stream.of(Term.values()).filter(Term::isPartOfAStep).forEach(term -> values.put(term, slower));
        return DoubleStream.of(1, 3, 10).mapToObj(slowerAtPrompts -> {
            values.put(Term.TOKEN, slower * slowerAtPrompts);
            return new Terms(values);
        });
    }

    private List<Hypothesis> otherLimits(List<Integer> points, Support conditions) {
        var others = new LinkedHashSet<Hypothesis>();
        if (unstated.contains(Unstated.MAX_NUM_BATCHED_TOKENS)
                && server.batching().chunkedPrefill()) {
            int onePrompt = Math.max(LEAST_BUDGET, Integer.highestOneBit((int) (1.5 * conditions.promptTokens())));
            IntStream.of(onePrompt, USUAL_BUDGET)
                    .filter(budget -> budget != server.batching().maxNumBatchedTokens())
                    .forEach(budget -> others.add(new Hypothesis(Terms.NONE, null, budget)));
        }
        if (unstated.contains(Unstated.MAX_NUM_SEQS)) {
            batchAtTheTop(points).ifPresent(batch -> others.add(new Hypothesis(Terms.NONE, batch, null)));
        }
        return List.copyOf(others);
    }

    /** By Little's law, the batch at the heaviest point, if requests queued there: that may be the server's cap. */
    private OptionalInt batchAtTheTop(List<Integer> points) {
        Map<Figure, Double> top = evidence.points().get(points.getLast()).values();
        Map<Figure, Double> bottom = evidence.points().get(points.getFirst()).values();
        double batch =
                top.getOrDefault(Figure.THROUGHPUT, Double.NaN) * top.getOrDefault(Figure.TPOT, Double.NaN) / 1e3;
        boolean queued = top.getOrDefault(Figure.TTFT, 0.0) > 4 * bottom.getOrDefault(Figure.TTFT, 0.0);
        return queued && batch < server.batching().maxNumSeqs()
                ? OptionalInt.of((int) Math.ceil(batch - 0.1))
                : OptionalInt.empty();
    }
}
