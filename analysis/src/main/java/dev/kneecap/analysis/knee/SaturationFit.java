package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.regression.SimpleRegression;

/**
 * What a sweep says about its saturation point: the posterior over every {@link Shape} and every position of it. The
 * plateau's height and the size of the noise are integrated out, so the scatter counts wherever errors are unknown, or
 * are too small for the misfit.
 */
public final class SaturationFit {
    private static final double UNKNOWN_NOISE = 0.02;
    /** How many points' worth of scatter it takes to outweigh a stated noise, and an assumed one. */
    private static final double TRUST_IN_STATED = 5;

    private static final double TRUST_IN_ASSUMED = 1;
    /** No server is exactly one of the shapes, least of all far below its plateau. */
    private static final double MISFIT = 0.008;

    private static final double MISFIT_PER_LOG_GAP = 0.03;
    /** Past its peak throughput may fall in any way, and each of the shapes' declines is about twice the last. */
    private static final double MISFIT_PER_LOG_FALL = 0.15;
    /** Saturation lies above any load that gave less than this share of the highest throughput, on the way up. */
    private static final double PLAINLY_UNSATURATED = 0.5;

    /** However precise the points, the shapes come in steps, and so leave this much doubt. */
    public static final double SHAPE_DOUBT = 0.025;

    private static final double BEYOND_THE_SWEEP = Math.log(4);
    private static final double OUTLIER_DEVIATIONS = 2.5;
    private static final int MAX_REFITS = 2;
    private static final double NEGLIGIBLE_LIKELIHOOD = 1e-4;
    /** A load is chosen to tell apart the answers within this of the median, and not a few remote ones. */
    private static final double FOCUS = 0.25;

    private static final int MAX_JUDGED_HYPOTHESES = 1500;

    private record Hypothesis(Shape shape, int step, double logPlateau, double squares, double weight) {}

    private final double[] logLoads;
    private final double[] logThroughputs;
    private final double[] weights;
    private final double trust;
    private final double firstLogLoad;
    private final double[] weightByStep;
    private List<Hypothesis> hypotheses = List.of();

    /** Takes at least two readings that fit log axes, in order of load. */
    public SaturationFit(List<Reading> readings) {
        logLoads = readings.stream()
                .mapToDouble(reading -> Math.log(reading.load()))
                .toArray();
        logThroughputs = readings.stream()
                .mapToDouble(reading -> Math.log(reading.throughput()))
                .toArray();
        double highest = StatUtils.max(logThroughputs);
        int peak = new ArrayRealVector(logThroughputs, false).getMaxIndex();
        weights = new double[logLoads.length];
        Arrays.setAll(
                weights,
                i -> 1
                        / (Math.pow(Objects.requireNonNullElse(readings.get(i).relativeError(), UNKNOWN_NOISE), 2)
                                + Math.pow(MISFIT, 2)
                                + Math.pow(
                                        (i > peak ? MISFIT_PER_LOG_FALL : MISFIT_PER_LOG_GAP)
                                                * (highest - logThroughputs[i]),
                                        2)));
        trust = readings.stream().allMatch(reading -> reading.relativeError() != null)
                ? TRUST_IN_STATED
                : TRUST_IN_ASSUMED;

        int rising = 0;
        while (logThroughputs[rising] < highest + Math.log(PLAINLY_UNSATURATED)) {
            rising++;
        }
        firstLogLoad = rising > 0 ? logLoads[rising - 1] : logLoads[0] - BEYOND_THE_SWEEP;
        weightByStep =
                new double[(int) ((logLoads[logLoads.length - 1] + BEYOND_THE_SWEEP - firstLogLoad) / Shape.STEP)];
        fit();
        for (int refit = 0; refit < MAX_REFITS && discountOutliers(); refit++) {
            fit();
        }
        hypotheses.forEach(each -> weightByStep[each.step()] += each.weight());
    }

    private void fit() {
        double totalWeight = StatUtils.sum(weights);
        double exponent = (logLoads.length - 1 + trust) / 2;
        double tolerated = Math.pow(NEGLIGIBLE_LIKELIHOOD, -1 / exponent);
        double[] sums = new double[weightByStep.length];
        double[] squares = new double[weightByStep.length];
        double least = Double.POSITIVE_INFINITY;
        var kept = new ArrayList<Hypothesis>();
        for (Shape shape : Shape.ALL) {
            Arrays.fill(sums, 0);
            Arrays.fill(squares, 0);
            for (int i = 0; i < logLoads.length; i++) {
                shape.addResiduals(logLoads[i] - firstLogLoad, logThroughputs[i], weights[i], sums, squares);
            }
            for (int step = 0; step < sums.length; step++) {
                squares[step] += trust - sums[step] * sums[step] / totalWeight;
                least = squares[step] < least ? squares[step] : least;
            }
            for (int step = 0; step < sums.length; step++) {
                if (squares[step] < tolerated * least) {
                    kept.add(new Hypothesis(
                            shape,
                            step,
                            sums[step] / totalWeight,
                            squares[step],
                            shape.priorWeight * Math.pow(squares[step] / trust, -exponent)));
                }
            }
        }
        double limit = tolerated * least;
        kept.removeIf(each -> each.squares() >= limit);
        hypotheses = kept;
    }

    /** Lowers the weight of each point that the best hypothesis misses by far more than the others. */
    private boolean discountOutliers() {
        Hypothesis best = Collections.max(hypotheses, Comparator.comparingDouble(Hypothesis::weight));
        double[] misses = new double[logLoads.length];
        Arrays.setAll(misses, i -> weights[i] * Math.pow(logThroughputs[i] - predicted(best, logLoads[i]), 2));
        boolean found = false;
        for (int i = 0; i < misses.length; i++) {
            double usual = OUTLIER_DEVIATIONS
                    * OUTLIER_DEVIATIONS
                    * (best.squares() - misses[i])
                    / (misses.length - 2 + trust);
            if (misses[i] > usual) {
                weights[i] *= usual / misses[i] / OUTLIER_DEVIATIONS;
                found = true;
            }
        }
        return found;
    }

    private double predicted(Hypothesis hypothesis, double logLoad) {
        return hypothesis.logPlateau() + hypothesis.shape().at(logLoad - firstLogLoad - hypothesis.step() * Shape.STEP);
    }

    /** The load below which the saturation point lies with this probability. */
    public double quantile(double probability) {
        double left = probability * StatUtils.sum(weightByStep);
        int step = 0;
        while (step < weightByStep.length - 1 && left > weightByStep[step]) {
            left -= weightByStep[step++];
        }
        return Math.exp(firstLogLoad + (step - 0.5 + left / weightByStep[step]) * Shape.STEP);
    }

    public Interval interval() {
        double median = quantile(0.5);
        return new Interval(
                median / Math.exp(Math.hypot(Math.log(median / quantile(Interval.LOW)), SHAPE_DOUBT)),
                median * Math.exp(Math.hypot(Math.log(quantile(Interval.HIGH) / median), SHAPE_DOUBT)));
    }

    /** The candidate whose throughput, measured with this relative error, would most reduce the answer's variance. */
    public double mostInformative(List<Double> loads, double noise) {
        double median = (Math.log(quantile(0.5)) - firstLogLoad) / Shape.STEP;
        double plateauVariance = 1 / StatUtils.sum(weights);
        List<Hypothesis> drawn = evenDraw();
        double[] answers = drawn.stream()
                .mapToDouble(each -> Math.clamp((each.step() - median) * Shape.STEP, -FOCUS, FOCUS))
                .toArray();
        double best = loads.getFirst();
        double bestGain = -1;
        for (double load : loads) {
            var outcomes = new SimpleRegression();
            for (int i = 0; i < answers.length; i++) {
                outcomes.addData(predicted(drawn.get(i), Math.log(load)), answers[i]);
            }
            double gain = Math.pow(outcomes.getSumOfCrossProducts(), 2)
                    / (outcomes.getXSumSquares() + answers.length * (noise * noise + plateauVariance));
            if (gain > bestGain) {
                best = load;
                bestGain = gain;
            }
        }
        return best;
    }

    /** Hypotheses of equal weight, by systematic resampling. */
    private List<Hypothesis> evenDraw() {
        double stride = StatUtils.sum(weightByStep) / MAX_JUDGED_HYPOTHESES;
        double owed = stride / 2;
        var drawn = new ArrayList<Hypothesis>();
        for (Hypothesis hypothesis : hypotheses) {
            for (owed += hypothesis.weight(); owed >= stride; owed -= stride) {
                drawn.add(hypothesis);
            }
        }
        return drawn;
    }
}
