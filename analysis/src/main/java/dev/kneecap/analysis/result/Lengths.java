package dev.kneecap.analysis.result;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The mean lengths of some requests, in tokens.
 *
 * @param requests how many the means are over; 0 if that is not known
 */
public record Lengths(@Nullable Double input, @Nullable Double output, long requests) {
    public static final Lengths UNKNOWN = new Lengths(null, null, 0);

    /** Standard errors by which two means may differ, for lengths whose spread is as large as their mean. */
    private static final double BY_CHANCE = 2.5;

    private static final double LEAST_TOLERANCE = 0.05;
    private static final double MOST_TOLERANCE = 0.5;

    /** Whether the two could be samples of one workload. */
    public boolean resembles(Lengths other) {
        double chance = BY_CHANCE * Math.sqrt(1.0 / requests + 1.0 / other.requests);
        return alike(input, other.input, chance) && alike(output, other.output, chance);
    }

    private static boolean alike(@Nullable Double one, @Nullable Double other, double chance) {
        if (one == null || other == null) {
            return true;
        }
        // The mean of counted requests is whole only if their length was fixed, and then it does not wander.
        boolean fixed = Double.isFinite(chance) && one == Math.rint(one) && other == Math.rint(other);
        double tolerance = Math.clamp(fixed ? 0 : chance, LEAST_TOLERANCE, MOST_TOLERANCE);
        return Math.max(one, other) <= (1 + tolerance) * Math.min(one, other);
    }

    /** Such as {@code 512 in, 128 out}. */
    public String describe() {
        return Stream.of(
                        input == null ? "" : Math.round(input) + " in",
                        output == null ? "" : Math.round(output) + " out")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
    }
}
