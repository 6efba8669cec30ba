package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.fit.Figure;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.DecompositionSolver;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.linear.SingularValueDecomposition;

/** How far a hypothesis is from some points of the evidence, and from the prior. Any thread may ask. */
final class Misfit {
    /** A difference in cost that tells two hypotheses apart: one is then some four times as probable. */
    static final double TELLING = 3;

    /** The residual of a figure that the simulation does not give at all. */
    private static final double MISSING = 50;

    private final Evidence evidence;
    private final List<Integer> points;
    private final Prior prior;
    private final Evidence.Effort effort;
    private final Map<Hypothesis, RealVector> known = new ConcurrentHashMap<>();

    Misfit(Evidence evidence, List<Integer> points, Prior prior, Evidence.Effort effort) {
        this.evidence = evidence;
        this.points = points;
        this.prior = prior;
        this.effort = effort;
    }

    Prior prior() {
        return prior;
    }

    List<Evidence.Observed> observed() {
        return points.stream().map(evidence.points()::get).toList();
    }

    List<Evidence.Predicted> predict(Hypothesis hypothesis) {
        return evidence.predict(hypothesis, points, effort);
    }

    boolean movesInConvoys() {
        return evidence.movesInConvoys(points);
    }

    /** Twice the negative logarithm of its probability, give or take a constant. */
    double cost(Hypothesis hypothesis) {
        RealVector residuals = residuals(hypothesis);
        return residuals.dotProduct(residuals);
    }

    /** By what factor the cost is above what the noise explains, which is about 1 for each figure. */
    double excess(Hypothesis hypothesis) {
        return Math.max(
                1,
                cost(hypothesis)
                        / observed().stream()
                                .mapToInt(point -> point.noise().size())
                                .sum());
    }

    /** From the least cost up. */
    List<Hypothesis> ranked(List<Hypothesis> hypotheses) {
        hypotheses.parallelStream().forEach(this::residuals);
        return hypotheses.stream()
                .sorted(Comparator.comparingDouble(this::cost))
                .toList();
    }

    Hypothesis best(List<Hypothesis> hypotheses) {
        return ranked(hypotheses).getFirst();
    }

    RealVector residuals(Hypothesis hypothesis) {
        // Not computeIfAbsent: a thread that waits for its points takes on other work, which may come back here.
        RealVector residuals = known.get(hypothesis);
        if (residuals == null) {
            residuals = new ArrayRealVector(DoubleStream.concat(errors(hypothesis), prior.surprises(hypothesis.terms()))
                    .map(Misfit::robust)
                    .toArray());
            known.put(hypothesis, residuals);
        }
        return residuals;
    }

    /** How the residuals change with each of the prior's coordinates, under the limits of {@code like}. */
    RealMatrix slopes(Hypothesis like, double[] coordinates) {
        RealVector here = residuals(like.with(prior.terms(coordinates)));
        return MatrixUtils.createRealMatrix(IntStream.range(0, coordinates.length)
                        .parallel()
                        .mapToObj(i -> {
                            double nudge = Math.copySign(prior.unknowns().get(i).nudge(), coordinates[i]);
                            double[] moved = coordinates.clone();
                            moved[i] += nudge;
                            return residuals(like.with(prior.terms(moved)))
                                    .subtract(here)
                                    .mapDivide(nudge)
                                    .toArray();
                        })
                        .toArray(double[][]::new))
                .transpose();
    }

    /** Moves the terms of a hypothesis with other limits to suit them, by one step along this fit's slopes. */
    UnaryOperator<Hypothesis> adjusterAt(Hypothesis fit) {
        double[] coordinates = prior.coordinates(fit.terms());
        DecompositionSolver solver = new SingularValueDecomposition(slopes(fit, coordinates)).getSolver();
        return other -> {
            RealVector step = solver.solve(residuals(other).subtract(residuals(fit)));
            return best(List.of(
                    other,
                    other.with(prior.terms(
                            new ArrayRealVector(coordinates).subtract(step).toArray()))));
        };
    }

    private DoubleStream errors(Hypothesis hypothesis) {
        List<Evidence.Predicted> predictions = predictOrNone(hypothesis);
        return IntStream.range(0, points.size()).boxed().flatMapToDouble(i -> {
            Evidence.Observed point = evidence.points().get(points.get(i));
            Map<Figure, Double> predicted =
                    predictions.isEmpty() ? Map.of() : predictions.get(i).values();
            return Stream.of(Figure.values()).filter(point.noise()::containsKey).mapToDouble(figure -> {
                double ratio = predicted.getOrDefault(figure, Double.NaN)
                        / point.values().getOrDefault(figure, Double.NaN);
                return Double.isNaN(ratio)
                        ? MISSING
                        : Math.log(ratio) / point.noise().getOrDefault(figure, Double.NaN);
            });
        });
    }

    private List<Evidence.Predicted> predictOrNone(Hypothesis hypothesis) {
        try {
            return predict(hypothesis);
        } catch (BadInputException _) {
            // The catalogue's server took these requests, so it is this trial's pool that is too small for them.
            return List.of();
        }
    }

    /** Its square is the residual's own while that is small, and then grows only in proportion: an outlier has one vote. */
    private static double robust(double residual) {
        return Math.signum(residual) * Math.sqrt(2 * (Math.hypot(1, residual) - 1));
    }
}
