package dev.kneecap.sim.batch;

import java.util.Arrays;

/** The longest step since any earlier one. Only a step that no later step has matched can be that, so few are kept. */
final class LongestSteps {
    private long[] steps = new long[64];
    private double[] seconds = new double[64];
    private int size;

    void add(long step, double stepSeconds) {
        while (size > 0 && seconds[size - 1] <= stepSeconds) {
            size--;
        }
        if (size == steps.length) {
            steps = Arrays.copyOf(steps, 2 * size);
            seconds = Arrays.copyOf(seconds, 2 * size);
        }
        steps[size] = step;
        seconds[size++] = stepSeconds;
    }

    /** Among the steps after this one, of which there must be some. */
    double after(long step) {
        int found = Arrays.binarySearch(steps, 0, size, step + 1);
        return seconds[found >= 0 ? found : -found - 1];
    }
}
