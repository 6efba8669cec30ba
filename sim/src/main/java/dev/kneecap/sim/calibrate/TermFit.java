package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.exception.MathIllegalStateException;
import org.apache.commons.math3.fitting.leastsquares.LeastSquaresBuilder;
import org.apache.commons.math3.fitting.leastsquares.LevenbergMarquardtOptimizer;
import org.apache.commons.math3.fitting.leastsquares.ValueAndJacobianFunction;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.util.Pair;

/** Finds the most probable terms, by Levenberg and Marquardt's method. */
final class TermFit {
    private static final double TOLERANCE = 0.005;

    /** The residual of a figure that the simulation does not give at all. */
    private static final double MISSING = 50;

    private final Evidence evidence;
    private final List<Integer> points;
    private final List<Unknown> unknowns;
    private final Hypothesis start;
    private final Evidence.Effort effort;
    private final Map<RealVector, RealVector> residualsAt = new HashMap<>();
    private Result best;

    /** The cost is twice the negative logarithm of its probability, give or take a constant */
    record Result(Hypothesis hypothesis, double cost) {}

    TermFit(Evidence evidence, List<Integer> points, List<Unknown> unknowns, Hypothesis start, Evidence.Effort effort) {
        this.evidence = evidence;
        this.points = points;
        this.unknowns = unknowns;
        this.start = start;
        this.effort = effort;
        best = new Result(start, Double.POSITIVE_INFINITY);
    }

    private RealVector startCoordinates() {
        return new ArrayRealVector(unknowns.stream()
                .mapToDouble(each -> each.coordinate(start.terms().get(each.term())))
                .toArray());
    }

    double startCost() {
        return Math.pow(residuals(startCoordinates()).getNorm(), 2);
    }

    Result run(int maxTrials) {
        var problem = new LeastSquaresBuilder()
                .start(startCoordinates())
                .model(new Residuals())
                .target(new double[residuals(startCoordinates()).getDimension()])
                .lazyEvaluation(true)
                .maxEvaluations(maxTrials)
                .maxIterations(maxTrials)
                .build();
        try {
            var _ = new LevenbergMarquardtOptimizer()
                    .withCostRelativeTolerance(TOLERANCE)
                    .withParameterRelativeTolerance(TOLERANCE)
                    .optimize(problem);
        } catch (MathIllegalStateException _) {
            // It ran out of trials, or into the simulation's jitter. The best point so far stands.
        }
        return best;
    }

    private final class Residuals implements ValueAndJacobianFunction {
        @Override
        public RealVector computeValue(double[] coordinates) {
            return residuals(new ArrayRealVector(coordinates));
        }

        @Override
        public RealMatrix computeJacobian(double[] coordinates) {
            RealVector here = computeValue(coordinates);
            var slopes = new Array2DRowRealMatrix(here.getDimension(), coordinates.length);
            for (int i = 0; i < coordinates.length; i++) {
                double nudge = Math.copySign(unknowns.get(i).nudge(), coordinates[i]);
                double[] moved = coordinates.clone();
                moved[i] += nudge;
                slopes.setColumnVector(i, computeValue(moved).subtract(here).mapDivide(nudge));
            }
            return slopes;
        }

        @Override
        public Pair<RealVector, RealMatrix> value(RealVector coordinates) {
            return Pair.create(residuals(coordinates), computeJacobian(coordinates.toArray()));
        }
    }

    private RealVector residuals(RealVector coordinates) {
        return residualsAt.computeIfAbsent(coordinates, _ -> {
            var values = new EnumMap<Term, Double>(Term.class);
            unknowns.forEach(each -> values.put(each.term(), each.value(coordinates.getEntry(unknowns.indexOf(each)))));
            Hypothesis hypothesis = start.with(new Terms(values));
            var residuals = new ArrayRealVector(DoubleStream.concat(misfits(hypothesis), surprises(hypothesis.terms()))
                    .map(TermFit::robust)
                    .toArray());
            double cost = residuals.dotProduct(residuals);
            best = cost < best.cost() ? new Result(hypothesis, cost) : best;
            return residuals;
        });
    }

    private DoubleStream misfits(Hypothesis hypothesis) {
        List<Evidence.Predicted> predictions = simulate(hypothesis);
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

    private List<Evidence.Predicted> simulate(Hypothesis hypothesis) {
        try {
            return evidence.predict(hypothesis, points, effort);
        } catch (BadInputException _) {
            // The catalogue's server took these requests, so it is this trial's pool that is too small for them.
            return List.of();
        }
    }

    private DoubleStream surprises(Terms values) {
        double logSlower = (Math.log(values.get(Term.STEP)) + Math.log(values.get(Term.TOKEN))) / 2;
        return DoubleStream.concat(
                DoubleStream.of(logSlower),
                unknowns.stream().mapToDouble(each -> each.surprise(values.get(each.term()), logSlower)));
    }

    /** Its square is the residual's own while that is small, and then grows only in proportion: an outlier has one vote. */
    private static double robust(double residual) {
        return Math.signum(residual) * Math.sqrt(2 * (Math.hypot(1, residual) - 1));
    }
}
