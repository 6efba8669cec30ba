package dev.kneecap.analysis.fit;

import java.util.Optional;
import java.util.stream.DoubleStream;

/** The sizes of some relative errors. */
public record Errors(int count, double median, double p90, double worst) {
    public static Optional<Errors> of(DoubleStream errors) {
        double[] sizes = errors.map(Math::abs).sorted().toArray();
        int count = sizes.length;
        return count == 0
                ? Optional.empty()
                : Optional.of(new Errors(
                        count,
                        (sizes[(count - 1) / 2] + sizes[count / 2]) / 2,
                        sizes[Math.ceilDiv(9 * count, 10) - 1],
                        sizes[count - 1]));
    }
}
