package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.curve.Reading;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.jspecify.annotations.Nullable;

/**
 * GuideLLM's knee: where a rising line and a nearly flat one, fitted to throughput against load, meet. Both axes are
 * scaled to the range 0 to 1 first, and the slopes are in those units. Every figure is null without a knee.
 *
 * @param saturationLoad the first measured load at or above the knee
 * @param breakpointLoad the measured load that the two lines share
 * @param fitImprovement the share of a single line's squared error that two lines remove
 * @param throughputFraction the throughput at the breakpoint, over the peak
 */
public record SegmentedKnee(
        KneeStatus status,
        String reason,
        @Nullable Double knee,
        @Nullable Double saturationLoad,
        @Nullable Double breakpointLoad,
        @Nullable Double preSlope,
        @Nullable Double tailSlope,
        @Nullable Double slopeRatio,
        @Nullable Double fitImprovement,
        @Nullable Double throughputFraction) {

    public static final int MIN_POINTS = 5;

    private static final double MAX_SLOPE_RATIO = 0.25;
    private static final double MIN_FIT_IMPROVEMENT = 0.5;
    private static final double MIN_THROUGHPUT_FRACTION = 0.85;
    private static final double NEGLIGIBLE_ERROR = 1e-12;

    public boolean found() {
        return status == KneeStatus.OK;
    }

    public static SegmentedKnee none(String reason) {
        return new SegmentedKnee(KneeStatus.NO_KNEE, reason, null, null, null, null, null, null, null, null);
    }

    public static SegmentedKnee fit(List<Reading> readings) {
        return fit(
                readings.stream().mapToDouble(Reading::load).toArray(),
                readings.stream().mapToDouble(Reading::throughput).toArray());
    }

    /** Takes the points in any order, averages those at one load, and skips those with a value that is not finite. */
    public static SegmentedKnee fit(double[] loads, double[] throughputs) {
        TreeMap<Double, Double> meanByLoad = IntStream.range(0, loads.length)
                .filter(i -> Double.isFinite(loads[i]) && Double.isFinite(throughputs[i]))
                .boxed()
                .collect(Collectors.groupingBy(
                        i -> loads[i], TreeMap::new, Collectors.averagingDouble(i -> throughputs[i])));
        return fitDistinct(unbox(meanByLoad.keySet()), unbox(meanByLoad.values()));
    }

    private static SegmentedKnee fitDistinct(double[] loads, double[] throughputs) {
        int count = loads.length;
        if (count < MIN_POINTS) {
            return none("the fit needs " + MIN_POINTS + " loads with a throughput, and has " + count);
        }
        double peak = StatUtils.max(throughputs);
        if (peak == StatUtils.min(throughputs)) {
            return none("throughput is the same at every load");
        }
        double[] x = scaled(loads);
        double[] y = scaled(throughputs);
        double oneLineError = line(x, y, 0, count - 1).getSumSquaredErrors();
        if (oneLineError <= NEGLIGIBLE_ERROR) {
            return none("throughput is a straight line");
        }

        SegmentedKnee best = none("no breakpoint has a rise before it and a plateau after it");
        double leastError = Double.POSITIVE_INFINITY;
        // Each line has three points or more, but for the tail of the smallest sweep.
        int lastBreakpoint = count == MIN_POINTS ? count - 2 : count - 3;
        for (int at = 2; at <= lastBreakpoint; at++) {
            SimpleRegression rise = line(x, y, 0, at);
            SimpleRegression tail = line(x, y, at, count - 1);
            double error = rise.getSumSquaredErrors() + tail.getSumSquaredErrors();
            double slopeRatio = tail.getSlope() / rise.getSlope();
            double improvement = 1 - error / oneLineError;
            double fraction = throughputs[at] / peak;
            boolean accepted = rise.getSlope() > 0
                    && slopeRatio <= MAX_SLOPE_RATIO
                    && improvement >= MIN_FIT_IMPROVEMENT
                    && fraction >= MIN_THROUGHPUT_FRACTION;
            if (accepted && error < leastError) {
                leastError = error;
                double crossing = (tail.getIntercept() - rise.getIntercept()) / (rise.getSlope() - tail.getSlope());
                double span = loads[count - 1] - loads[0];
                double knee = crossing >= x[at - 1] && crossing <= x[at + 1] ? loads[0] + crossing * span : loads[at];
                best = new SegmentedKnee(
                        KneeStatus.OK,
                        "throughput rises, then levels off",
                        knee,
                        firstAtOrAbove(loads, knee - 1e-9 * span),
                        loads[at],
                        rise.getSlope(),
                        tail.getSlope(),
                        slopeRatio,
                        improvement,
                        fraction);
            }
        }
        return best;
    }

    private static double firstAtOrAbove(double[] loads, double bound) {
        return Arrays.stream(loads).filter(load -> load >= bound).findFirst().orElseThrow();
    }

    private static SimpleRegression line(double[] x, double[] y, int first, int last) {
        SimpleRegression line = new SimpleRegression();
        for (int i = first; i <= last; i++) {
            line.addData(x[i], y[i]);
        }
        return line;
    }

    static double[] scaled(double[] values) {
        double least = StatUtils.min(values);
        double span = StatUtils.max(values) - least;
        return Arrays.stream(values).map(value -> (value - least) / span).toArray();
    }

    private static double[] unbox(Collection<Double> values) {
        return values.stream().mapToDouble(Double::doubleValue).toArray();
    }
}
