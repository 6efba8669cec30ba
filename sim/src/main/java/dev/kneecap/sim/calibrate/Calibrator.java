package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.sim.batch.ServerSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Fits a server to evidence. The result does not depend on the number of threads. */
public record Calibrator(Evidence evidence, ServerSpec server, Unstated unstated) {
    private static final int MAX_FOLDS = 10;

    /** So many points are enough to find the limits, come near the terms, and tell how sure they are. */
    private static final int SEARCH_POINTS = 8;

    /** {@code budgetInDoubt}: the token budget fits best, but the data does not single it out, so the default is a rival. */
    public record Result(
            Hypothesis hypothesis,
            List<Hypothesis> rivals,
            boolean budgetInDoubt,
            Support support,
            List<ComparedPoint> points) {}

    /** A hypothesis, and the measure that the search went by. */
    private record Fitted(Hypothesis hypothesis, Misfit misfit) {}

    /** Fits the chosen points and predicts all; and may predict each chosen one from a fresh fit to the others. */
    public Result calibrate(List<Integer> chosen, boolean leavesOut) {
        List<Integer> all = IntStream.range(0, evidence.points().size()).boxed().toList();
        List<Integer> usable = chosen.stream()
                .filter(point -> !evidence.points().get(point).noise().isEmpty())
                .toList();
        BadInputException.require(
                !usable.isEmpty(), "no point has a throughput or a latency that shows the server's own speed");
        Fitted fitted = fitted(usable);
        List<Evidence.Predicted> predictions = evidence.predict(fitted.hypothesis(), all, Evidence.Effort.REPORT);
        Support support = Support.over(usable.stream()
                .map(point -> predictions.get(point).conditions())
                .toList());
        Map<Integer, Map<Figure, Double>> leftOut = leavesOut && usable.size() > 1 ? leftOut(usable) : Map.of();
        Optional<Hypothesis> alternative =
                new LimitFit(fitted.misfit(), server, unstated.limits()).alternativeTo(fitted.hypothesis());
        return new Result(
                fitted.hypothesis(),
                new Rivals(fitted.misfit(), fitted.hypothesis(), server, unstated.limits()).find(alternative),
                alternative.isPresent(),
                support,
                all.stream()
                        .map(point -> {
                            Evidence.Observed observed = evidence.points().get(point);
                            return new ComparedPoint(
                                    observed.load(),
                                    observed.values(),
                                    usable.contains(point) ? observed.noise().keySet() : Set.of(),
                                    predictions.get(point).values(),
                                    leftOut.getOrDefault(point, Map.of()),
                                    support.doubts(predictions.get(point).conditions()));
                        })
                        .toList());
    }

    private Map<Integer, Map<Figure, Double>> leftOut(List<Integer> points) {
        int folds = Math.min(MAX_FOLDS, points.size());
        List<Hypothesis> fits = IntStream.range(0, folds)
                .parallel()
                .mapToObj(fold -> fit(points.stream()
                        .filter(point -> points.indexOf(point) % folds != fold)
                        .toList()))
                .toList();
        return points.parallelStream()
                .collect(Collectors.toMap(
                        point -> point,
                        point -> evidence.predict(
                                        fits.get(points.indexOf(point) % folds), List.of(point), Evidence.Effort.REPORT)
                                .getFirst()
                                .values()));
    }

    /** From these points alone. */
    public Hypothesis fit(List<Integer> points) {
        return fitted(points).hypothesis();
    }

    private Fitted fitted(List<Integer> points) {
        int count = Math.min(SEARCH_POINTS, points.size());
        List<Integer> few = IntStream.range(0, count)
                .mapToObj(i -> points.get(i * (points.size() - 1) / Math.max(1, count - 1)))
                .toList();
        Prior prior = Prior.of(
                few.stream().map(evidence.points()::get).toList(),
                evidence.predict(Hypothesis.CATALOGUE, few, Evidence.Effort.SEARCH),
                unstated);
        var search = new Misfit(evidence, few, prior, Evidence.Effort.SEARCH);
        Hypothesis found = new LimitFit(search, server, unstated.limits()).find();
        Misfit whole = count < points.size() ? new Misfit(evidence, points, prior, Evidence.Effort.SEARCH) : search;
        Hypothesis best = count < points.size() ? TermFit.polished(whole, whole, found) : found;
        // Equal requests in a closed loop move in convoys, which a short simulation may not see break up.
        var longer = new Misfit(evidence, points, prior, Evidence.Effort.REPORT);
        boolean differs = longer.cost(best) > whole.cost(best) + 2 * Misfit.TELLING * whole.excess(best);
        return new Fitted(differs ? TermFit.polished(longer, whole, best) : best, search);
    }
}
