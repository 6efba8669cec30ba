package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.kernels.reference.Reference;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What stands between a kernel and its timing. */
public final class OutputCheck {
    private OutputCheck() {}

    /**
     * Gives the worst error of the {@code checked} rows, as a share of each one's greatest value.
     *
     * @param got all the rows, which were NaN before the kernel ran
     * @throws IllegalStateException if that is over the tolerance, or any element was not written
     */
    public static double require(
            String name, double[] got, int rows, IntStream checked, IntFunction<double[]> expected, double tolerance) {
        int width = got.length / rows;
        double error = Arrays.stream(got).anyMatch(Double::isNaN)
                ? Double.NaN
                : checked.mapToDouble(row -> Reference.error(
                                expected.apply(row), Arrays.copyOfRange(got, row * width, (row + 1) * width)))
                        .reduce(0, Math::max);
        if (Double.isNaN(error) || error > tolerance) {
            throw new IllegalStateException(name + " is wrong: its error against the reference is " + (float) error);
        }
        return error;
    }
}
