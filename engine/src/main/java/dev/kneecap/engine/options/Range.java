package dev.kneecap.engine.options;

import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.workload.Request;
import java.util.Locale;
import java.util.function.DoublePredicate;

/** The numbers that a key accepts, and how an error describes them. */
public record Range(String description, DoublePredicate test) {
    /** Beyond any real rate or duration, and small enough that sums of times keep their precision. */
    private static final double LARGEST = 1e9;

    public static final Range POSITIVE =
            new Range("a number from 0.000001 to 1,000,000,000", x -> x >= 1e-6 && x <= LARGEST);
    public static final Range NOT_NEGATIVE = new Range("a number from 0 to 1,000,000,000", x -> x >= 0 && x <= LARGEST);
    public static final Range OPEN_FRACTION = new Range("a fraction strictly between 0 and 1", x -> x > 0 && x < 1);
    public static final Range FRACTION_BELOW_ONE = new Range("a fraction from 0 to below 1", x -> x >= 0 && x < 1);
    public static final Range FRACTION_ABOVE_ZERO = new Range("a fraction above 0, up to 1", x -> x > 0 && x <= 1);
    public static final Range REQUESTS = whole(1, RequestLog.MAX_REQUESTS);
    public static final Range STREAMS = whole(1, 1_000_000);
    public static final Range TOKENS = whole(1, Request.MAX_TOKENS);
    public static final Range POINTS = whole(1, 1000);

    /** Also when written as {@code 4.0}. */
    public static Range whole(long min, long max) {
        return new Range(
                String.format(Locale.ROOT, "a whole number from %,d to %,d", min, max),
                x -> x == Math.rint(x) && x >= min && x <= max);
    }

    boolean holds(double number) {
        return test.test(number);
    }
}
