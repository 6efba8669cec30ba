package dev.kneecap.analysis.knee;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * One way for throughput to level off, on log axes. The load that the server really carries is a soft minimum of the
 * load and a corner. Throughput rises with it as in Amdahl's law, and may fall with the load left over. The family
 * holds sharp and rounded corners, a batch that slows as it grows, and the Universal Scalability Law's backward bend.
 */
final class Shape {
    /** The spacing of every table and grid, in log load. */
    static final double STEP = 0.02;

    private static final int HALF_WIDTH = 600;

    /** Slots and pools make sharp corners, so those are the likeliest. */
    private static final double WEIGHT_OF_A_CAP = 6;

    /** Each parameter's values, and beside each the prior weight that it is given. */
    private static final double[][] SHARPNESS = {
        {200, WEIGHT_OF_A_CAP}, {12, 1}, {7, 1}, {5, 1}, {3.6, 1}, {2.8, 1}, {2.3, 1}, {1.9, 1}, {1.4, 0.5}, {1, 0.5}
    };

    /** The same for corners whose gap to the plateau shrinks exponentially, as a closed queueing network's does. */
    private static final double[][] EXPONENTIAL_SHARPNESS = {{3, 1}, {2, 1}, {1.55, 1}, {1.25, 1}, {1, 1}};

    private static final double[][] CONTENTION = {
        {0, 8}, {0.12, 1}, {0.3, 1}, {0.6, 1}, {1, 1}, {1.6, 1}, {2.5, 1}, {4, 1}, {7, 1}
    };
    /** Where a few streams nearly fill the GPU, the cap is far off. It then cuts so little that its sharpness cannot show. */
    private static final double[][] CONTENTION_FAR_BELOW_A_CAP = {{12, 1}, {20, 1}, {40, 1}};

    private static final double[][] DECLINE = {{0, 12}, {0.1, 1}, {0.25, 1}, {0.5, 1}, {1, 1}};

    static final List<Shape> ALL = all();

    final double priorWeight;
    /** Log throughput over its highest value, by log load over the corner. */
    private final float[] table = new float[2 * HALF_WIDTH + 1];

    private final float[] reversed = new float[table.length];
    /** Where in the table throughput first reaches 95% of that. */
    private final double saturationIndex;

    private Shape(double[] carried, double[] rising, double decline, double priorWeight) {
        this.priorWeight = priorWeight;
        float highest = Float.NEGATIVE_INFINITY;
        for (int i = 0; i < table.length; i++) {
            table[i] = (float) (rising[i] - decline * ((i - HALF_WIDTH) * STEP - carried[i]));
            highest = table[i] > highest ? table[i] : highest;
        }
        double target = Math.log(SaturationKnee.SHARE_OF_PLATEAU);
        int first = -1;
        for (int i = 0; i < table.length; i++) {
            table[i] -= highest;
            reversed[table.length - 1 - i] = table[i];
            first = first < 0 && table[i] >= target ? i : first;
        }
        saturationIndex = first - (table[first] - target) / (table[first] - table[first - 1]);
    }

    private static List<Shape> all() {
        var shapes = new ArrayList<Shape>();
        for (double[] corner : SHARPNESS) {
            add(
                    load -> Math.min(load, 0) - Math.log(1 + Math.exp(-corner[0] * Math.abs(load))) / corner[0],
                    corner[1],
                    CONTENTION,
                    shapes);
        }
        add(load -> Math.min(load, 0), WEIGHT_OF_A_CAP, CONTENTION_FAR_BELOW_A_CAP, shapes);
        for (double[] corner : EXPONENTIAL_SHARPNESS) {
            add(load -> Math.log(-Math.expm1(-Math.exp(corner[0] * load))) / corner[0], corner[1], CONTENTION, shapes);
        }
        return List.copyOf(shapes);
    }

    private static void add(
            DoubleUnaryOperator softMinimum, double weight, double[][] contentions, List<Shape> shapes) {
        double[] carried = new double[2 * HALF_WIDTH + 1];
        Arrays.setAll(carried, i -> softMinimum.applyAsDouble((i - HALF_WIDTH) * STEP));
        double[] inverses = Arrays.stream(carried).map(load -> Math.exp(-load)).toArray();
        for (double[] contention : contentions) {
            double[] rising = Arrays.stream(inverses)
                    .map(inverse -> -Math.log(inverse + contention[0]))
                    .toArray();
            for (double[] decline : DECLINE) {
                shapes.add(new Shape(carried, rising, decline[0], weight * contention[1] * decline[1]));
            }
        }
    }

    /** Log throughput over the plateau, at a log load over the saturation point. */
    double at(double logLoad) {
        double index = Math.clamp(saturationIndex + logLoad / STEP, 0, table.length - 1.001);
        int below = (int) index;
        return table[below] + (index - below) * (table[below + 1] - table[below]);
    }

    /**
     * Adds a point's weighted residual, and its square, to the sums for each of a row of saturation points a step apart.
     * It is {@link #at} for each of them, with the index worked out once.
     *
     * @param logLoad over the first of those saturation points
     */
    void addResiduals(double logLoad, double logThroughput, double weight, double[] sums, double[] squares) {
        double index = saturationIndex + logLoad / STEP;
        int start = (int) Math.floor(index);
        double share = index - start;
        // Inside the table the loop runs forwards and has no clamp, so the compiler vectorises it.
        int from = Math.clamp(start - (table.length - 2L), 0, sums.length);
        int to = Math.clamp(start + 1L, from, sums.length);
        int offset = table.length - 2 - start;
        for (int i = from; i < to; i++) {
            double below = reversed[offset + i + 1];
            add(i, logThroughput - below - share * (reversed[offset + i] - below), weight, sums, squares);
        }
        for (int i = 0; i < from; i++) {
            add(i, logThroughput - reversed[0], weight, sums, squares);
        }
        for (int i = to; i < sums.length; i++) {
            add(i, logThroughput - table[0], weight, sums, squares);
        }
    }

    private static void add(int step, double residual, double weight, double[] sums, double[] squares) {
        sums[step] += weight * residual;
        squares[step] += weight * residual * residual;
    }
}
