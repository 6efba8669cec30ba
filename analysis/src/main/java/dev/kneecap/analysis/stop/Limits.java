package dev.kneecap.analysis.stop;

import java.util.List;

/** The tightest of a point's limits on its size. Each is its type's largest value where there is none. */
public record Limits(double seconds, double deadlineSeconds, int requests, int completed, long tokens, int mostSent) {
    public static Limits of(List<Constraint> constraints) {
        double seconds = Double.POSITIVE_INFINITY;
        double deadline = Double.POSITIVE_INFINITY;
        int requests = Integer.MAX_VALUE;
        int completed = Integer.MAX_VALUE;
        long tokens = Long.MAX_VALUE;
        int settledBy = Integer.MAX_VALUE;
        for (Constraint constraint : constraints) {
            switch (constraint.rule()) {
                case Rule.MaxDuration rule -> seconds = Math.min(seconds, rule.seconds());
                case Rule.Deadline rule -> deadline = Math.min(deadline, rule.seconds());
                case Rule.MaxRequests rule -> requests = Math.min(requests, rule.count());
                case Rule.MaxCompleted rule -> completed = Math.min(completed, rule.count());
                case Rule.MaxTokens rule -> tokens = Math.min(tokens, rule.count());
                case Rule.Settled rule -> settledBy = rule.maxRequests();
                default -> {}
            }
        }
        return new Limits(seconds, deadline, requests, completed, tokens, Math.min(requests, settledBy));
    }

    public double latestEndSeconds() {
        return Math.min(seconds, deadlineSeconds);
    }
}
