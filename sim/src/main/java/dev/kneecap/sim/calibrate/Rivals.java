package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.linear.SingularValueDecomposition;

/**
 * A fit's uncertainty, as hypotheses that the data only just allows: a pair on each principal axis of the terms'
 * errors, and the ends of the range of each limit that nobody stated. They vary independently, so their effects on any
 * prediction add in squares, to the ends of its 90% interval.
 */
record Rivals(Misfit misfit, Hypothesis best, ServerSpec server, Set<Limit> unstated) {
    private static final int MAX_RETREATS = 2;

    /** The least share of its fitted value that a factor keeps. */
    private static final double LEAST_FACTOR = 0.05;

    /** A rival names only the limits in which it differs from the fit. */
    List<Hypothesis> find(Optional<Hypothesis> alternative) {
        return Stream.of(
                        ofSpeed(),
                        ofTerms(),
                        ofLag(),
                        unstated.stream().sorted().flatMap(this::ofLimit),
                        alternative.stream().map(this::asRival))
                .flatMap(Function.identity())
                .toList();
    }

    /** A fit that misses by more than the noise explains is that much less sure. */
    private double allowedRise() {
        return Interval.STANDARD_ERRORS * Interval.STANDARD_ERRORS * misfit.excess(best);
    }

    private double rise(Hypothesis other) {
        return misfit.cost(other) - misfit.cost(best);
    }

    /** The model's own error is shared by all points, so no number of them averages it away. */
    private Stream<Hypothesis> ofSpeed() {
        return DoubleStream.of(-Interval.STANDARD_ERRORS, Interval.STANDARD_ERRORS)
                .mapToObj(deviations -> {
                    var values = new HashMap<>(best.terms().values());
                    double factor = Math.exp(deviations * Evidence.Observed.usualNoise(Figure.TPOT));
                    values.replaceAll((term, value) -> term.isPartOfAStep() ? factor * value : value);
                    return new Hypothesis(new Terms(values), Map.of());
                });
    }

    /**
     * A convoy's TTFT jumps up and down with the lag, as its requests catch or miss a step. Far-apart lags then fit alike
     * while the slopes make each look sure, and under real arrivals the lag does matter.
     */
    private Stream<Hypothesis> ofLag() {
        double lag = best.terms().get(Term.LAG_STEPS);
        return Stream.of(Math.max(0, lag - Prior.USUAL_LAG_STEPS), lag + Prior.USUAL_LAG_STEPS)
                .filter(_ -> misfit.movesInConvoys())
                .map(other -> new Hypothesis(best.terms().with(Term.LAG_STEPS, other), Map.of()));
    }

    private Stream<Hypothesis> ofTerms() {
        var axes = new SingularValueDecomposition(
                misfit.slopes(best, misfit.prior().coordinates(best.terms())));
        double[] steepness = axes.getSingularValues();
        return IntStream.range(0, 2 * steepness.length)
                .parallel()
                .mapToObj(end -> along(axes.getV()
                        .getColumnVector(end / 2)
                        .mapMultiply((end % 2 == 0 ? 1 : -1) * Math.sqrt(allowedRise()) / steepness[end / 2])))
                .toList()
                .stream();
    }

    /** The cost is not quite a parabola, so a step that the data plainly rules out is shortened. */
    private Hypothesis along(RealVector axis) {
        RealVector step = axis;
        for (int retreat = 0; retreat < MAX_RETREATS; retreat++) {
            double excess = rise(best.with(moved(step))) / allowedRise();
            if (excess < 2) {
                break;
            }
            step = step.mapDivide(Math.sqrt(excess));
        }
        return new Hypothesis(moved(step), Map.of());
    }

    /** In a straight line through the values, and not the coordinates: times that the data cannot tell apart add up. */
    private Terms moved(RealVector step) {
        var values = new EnumMap<Term, Double>(Term.class);
        List<Unknown> unknowns = misfit.prior().unknowns();
        for (int i = 0; i < unknowns.size(); i++) {
            Term term = unknowns.get(i).term();
            double value = best.terms().get(term);
            values.put(
                    term,
                    Math.max(
                            term.isFactor() ? LEAST_FACTOR * value : 0,
                            value + unknowns.get(i).slope(value) * step.getEntry(i)));
        }
        return new Terms(values);
    }

    private Stream<Hypothesis> ofLimit(Limit limit) {
        int fitted = best.valueOf(limit, server);
        List<Integer> values = new LimitFit(misfit, server, unstated).values(best, limit);
        UnaryOperator<Hypothesis> adjusted = misfit.adjusterAt(best);
        return Stream.of(
                        values.reversed().stream().filter(value -> value < fitted),
                        values.stream().filter(value -> value > fitted))
                .flatMap(outwards -> outwards
                        .map(value -> adjusted.apply(best.with(limit, value)))
                        .takeWhile(other -> rise(other) <= allowedRise())
                        .reduce((_, further) -> further)
                        .stream())
                .map(this::asRival);
    }

    private Hypothesis asRival(Hypothesis other) {
        return new Hypothesis(
                other.terms(),
                Stream.of(Limit.values())
                        .filter(limit -> other.valueOf(limit, server) != best.valueOf(limit, server))
                        .collect(Collectors.toMap(limit -> limit, limit -> other.valueOf(limit, server))));
    }
}
