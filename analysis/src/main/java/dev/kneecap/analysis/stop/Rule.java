package dev.kneecap.analysis.stop;

import dev.kneecap.analysis.Keyed;

/** When a point ends. Unless a rule says otherwise, it cuts off the requests in flight. */
public sealed interface Rule {
    /** The rule's name in options and reports. */
    default String kind() {
        return switch (this) {
            case MaxDuration _ -> "max_duration";
            case Deadline _ -> "deadline";
            case MaxRequests _ -> "max_requests";
            case MaxCompleted _ -> "max_completed";
            case Settled _ -> "settled";
            case MaxTokens _ -> "max_tokens";
            case MaxErrors _ -> "max_errors";
            case MaxErrorRate _ -> "max_error_rate";
            case MaxGlobalErrorRate _ -> "max_global_error_rate";
            case OverSaturation _ -> "over_saturation";
        };
    }

    /** Whether the rule ends a point in which nothing goes wrong. */
    default boolean limitsSize() {
        return this instanceof MaxDuration
                || this instanceof MaxRequests
                || this instanceof MaxCompleted
                || this instanceof Settled;
    }

    record MaxDuration(double seconds) implements Rule {}

    /** What is left of a run's time. Unlike a duration, it is no measure for the warm-up. */
    record Deadline(double seconds) implements Rule {}

    /** Sends this many, and waits for them. */
    record MaxRequests(int count) implements Rule {}

    /** Keeps the load up until this many have ended, so that the point has no tail in which the server drains. */
    record MaxCompleted(int count) implements Rule {}

    /**
     * Sends no request whose prompt and reply could take the total past this, and waits for those sent.
     *
     * @param replyTokens what is set aside for a reply of no stated length
     */
    record MaxTokens(long count, int replyTokens) implements Rule {}

    /**
     * Ends a point once its figures are precise enough or it is plainly overloaded, and finds its warm-up.
     *
     * @param precision the standard error wanted, as a share of the throughput
     * @param enoughRequests a steady window with this many ends the point, however noisy it is
     * @param maxRequests the most that it may send
     * @param seconds the time that it is allowed; it ends with the batch that ends nearest to that
     * @param dropsMisses whether plainly missing an SLO ends it too
     */
    record Settled(
            double precision, int minRequests, int enoughRequests, int maxRequests, double seconds, boolean dropsMisses)
            implements Rule {}

    record MaxErrors(int count) implements Rule {}

    /** The share of errors among the last {@code window} requests to end. */
    record MaxErrorRate(double rate, int window) implements Rule {}

    /** The share of errors among all requests, once {@code minimum} have ended. */
    record MaxGlobalErrorRate(double rate, int minimum) implements Rule {}

    /** The settings of an {@link OverSaturationDetector}. In monitor mode it only records its verdict. */
    record OverSaturation(
            Mode mode,
            double minSeconds,
            double maxWindowSeconds,
            double moeThreshold,
            double minimumTtftSeconds,
            double maximumWindowRatio,
            int minimumWindowSize,
            double confidence)
            implements Rule {

        public static final OverSaturation DEFAULTS = new OverSaturation(Mode.ENFORCE, 30, 120, 2, 2.5, 0.75, 5, 0.95);

        public enum Mode implements Keyed {
            ENFORCE,
            MONITOR
        }
    }
}
