package dev.kneecap.sim.calibrate;

import dev.kneecap.sim.cost.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.math3.exception.MathIllegalStateException;
import org.apache.commons.math3.fitting.leastsquares.LeastSquaresBuilder;
import org.apache.commons.math3.fitting.leastsquares.LevenbergMarquardtOptimizer;
import org.apache.commons.math3.fitting.leastsquares.ValueAndJacobianFunction;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.util.Pair;

/** Finds the most probable terms, by Levenberg and Marquardt's method. */
final class TermFit implements ValueAndJacobianFunction {
    private static final int TRIALS = 24;
    private static final double TOLERANCE = 0.005;

    /** While the fit is poor it starts again, from one in so many of the guesses. */
    private static final int GUESSES_PER_START = 4;

    private final Misfit misfit;
    private final Misfit rough;
    private final Hypothesis start;
    private final List<Hypothesis> tried = new ArrayList<>();

    private TermFit(Misfit misfit, Misfit rough, Hypothesis start) {
        this.misfit = misfit;
        this.rough = rough;
        this.start = start;
    }

    /** Under these limits, from the prior's guesses or else the hypothesis's own terms, if it has any. */
    static Hypothesis afresh(Misfit misfit, Hypothesis limits) {
        // A delay that starts at zero tends to stay there, so that start is taken only where it is already right.
        Hypothesis undelayed = limits.with(misfit.prior().undelayed());
        if (misfit.cost(undelayed) <= Misfit.TELLING) {
            return polished(misfit, misfit, undelayed);
        }
        List<Hypothesis> starts =
                misfit.ranked(Stream.concat(misfit.prior().guesses().stream(), Stream.of(limits.terms()))
                        .filter(terms -> !terms.equals(Terms.USUAL))
                        .map(limits::with)
                        .toList());
        Hypothesis best = new TermFit(misfit, misfit, starts.getFirst()).run(TRIALS);
        for (int next = 1; next < starts.size() / GUESSES_PER_START && misfit.excess(best) > 1; next++) {
            best = misfit.best(List.of(best, new TermFit(misfit, misfit, starts.get(next)).run(TRIALS)));
        }
        return best;
    }

    /** From terms that are already close. The slopes, which take most of the time, come from {@code rough}. */
    static Hypothesis polished(Misfit misfit, Misfit rough, Hypothesis start) {
        return new TermFit(misfit, rough, start).run(TRIALS / 4);
    }

    private Hypothesis run(int maxTrials) {
        double[] coordinates = misfit.prior().coordinates(start.terms());
        var problem = new LeastSquaresBuilder()
                .start(coordinates)
                .model(this)
                .target(new double[computeValue(coordinates).getDimension()])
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
            // It ran out of trials, or into the simulation's jitter. The best so far stands.
        }
        return misfit.best(tried);
    }

    @Override
    public RealVector computeValue(double[] coordinates) {
        tried.add(start.with(misfit.prior().terms(coordinates)));
        return misfit.residuals(tried.getLast());
    }

    @Override
    public RealMatrix computeJacobian(double[] coordinates) {
        return rough.slopes(start, coordinates);
    }

    @Override
    public Pair<RealVector, RealMatrix> value(RealVector coordinates) {
        return Pair.create(computeValue(coordinates.toArray()), computeJacobian(coordinates.toArray()));
    }
}
