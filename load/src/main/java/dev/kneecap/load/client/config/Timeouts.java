package dev.kneecap.load.client.config;

import dev.kneecap.analysis.BadInputException;

/**
 * How long the client waits before it counts a request as failed. Keep-alive comments do not restart a wait.
 *
 * @param firstTokenSeconds for the first token, or for all of a reply that is not streamed; an overloaded server may
 *     queue a request for minutes
 * @param stallSeconds for each later token
 */
public record Timeouts(double connectSeconds, double firstTokenSeconds, double stallSeconds) {
    public static final Timeouts DEFAULTS = new Timeouts(5, 600, 120);

    public Timeouts {
        for (double seconds : new double[] {connectSeconds, firstTokenSeconds, stallSeconds}) {
            BadInputException.require(
                    seconds > 0 && Double.isFinite(seconds), "a timeout must be a positive number of seconds");
        }
    }

    public Timeouts withConnect(double seconds) {
        return new Timeouts(seconds, firstTokenSeconds, stallSeconds);
    }

    /** One limit for every silence, before the first token and after it. */
    public Timeouts withRead(double seconds) {
        return new Timeouts(connectSeconds, seconds, seconds);
    }
}
