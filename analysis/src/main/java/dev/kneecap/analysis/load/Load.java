package dev.kneecap.analysis.load;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.workload.Trace;
import java.util.OptionalInt;

/** How hard, and in what pattern, one point drives a server. */
public sealed interface Load {
    int NO_CAP = Integer.MAX_VALUE;

    Axis axis();

    /** The position on {@link #axis}; infinite when unthrottled. */
    double value();

    /** The most requests that may be in flight. */
    int maxConcurrency();

    /** Each of a fixed number of users sends a request when the last one ends. */
    sealed interface Closed extends Load {}

    /** Requests arrive on a schedule, whatever the server does. */
    sealed interface Open extends Load {}

    /** One request at a time. */
    record Synchronous() implements Closed {
        @Override
        public Axis axis() {
            return Axis.CONCURRENCY;
        }

        @Override
        public double value() {
            return 1;
        }

        @Override
        public int maxConcurrency() {
            return 1;
        }
    }

    record Concurrent(int streams) implements Closed {
        @Override
        public Axis axis() {
            return Axis.CONCURRENCY;
        }

        @Override
        public double value() {
            return streams;
        }

        @Override
        public int maxConcurrency() {
            return streams;
        }
    }

    /** As fast as the server answers. */
    record Throughput(int maxConcurrency) implements Closed {
        @Override
        public Axis axis() {
            return Axis.RATE;
        }

        @Override
        public double value() {
            return Double.POSITIVE_INFINITY;
        }
    }

    record Rate(double requestsPerSecond, Arrivals arrivals, int maxConcurrency) implements Open {
        public static Rate poisson(double requestsPerSecond) {
            return new Rate(requestsPerSecond, Arrivals.POISSON, NO_CAP);
        }

        @Override
        public Axis axis() {
            return Axis.RATE;
        }

        @Override
        public double value() {
            return requestsPerSecond;
        }
    }

    /** A trace at its own times; a {@code timeScale} of 2 is twice as slow. */
    record Replay(double timeScale, int requests, double traceSeconds, int maxConcurrency) implements Open {
        public static Replay of(Trace trace, double timeScale, int maxConcurrency) {
            return new Replay(
                    timeScale,
                    trace.arrivals().size(),
                    trace.arrivals().getLast().arrivalSeconds(),
                    maxConcurrency);
        }

        @Override
        public Axis axis() {
            return Axis.RATE;
        }

        @Override
        public double value() {
            return requests / (traceSeconds * timeScale);
        }
    }

    /** All at once. */
    record Burst(int requests) implements Open {
        @Override
        public Axis axis() {
            return Axis.BURST;
        }

        @Override
        public double value() {
            return requests;
        }

        @Override
        public int maxConcurrency() {
            return NO_CAP;
        }
    }

    /** How many requests the load itself consists of, if it comes to an end. */
    default OptionalInt size() {
        return switch (this) {
            case Replay replay -> OptionalInt.of(replay.requests());
            case Burst burst -> OptionalInt.of(burst.requests());
            default -> OptionalInt.empty();
        };
    }
}
