package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.point.ServerStats;
import java.util.List;
import java.util.Map;

/** Measurements of a server, and the way to make the same ones of a simulated server. */
public interface Evidence {
    /**
     * One point.
     *
     * @param noise for each figure that is to be fitted, the relative error that even a right model would show
     * @param server the server's own view, where it gave one
     */
    record Observed(double load, Map<Figure, Double> values, Map<Figure, Double> noise, ServerStats server) {
        static double usualNoise(Figure figure) {
            return switch (figure) {
                case THROUGHPUT -> 0.01;
                case TPOT, E2E -> 0.02;
                case TTFT -> 0.06;
                case TTFT_P95 -> 0.1;
            };
        }

        /** The mean number of replies under way, by Little's law; 0 if the figures do not give it. */
        double decoding() {
            return values.getOrDefault(Figure.THROUGHPUT, 0.0) * values.getOrDefault(Figure.TPOT, 0.0) / 1e3;
        }
    }

    /** A point's simulated figures, and the conditions that the server met there. */
    record Predicted(Map<Figure, Double> values, Support conditions, ServerStats server) {}

    /** How many requests a point gets that has no size of its own. */
    enum Effort {
        SEARCH,
        /** As many as {@code run} gives it. */
        REPORT
    }

    Axis axis();

    Map<Figure, Latency> latencies();

    /** In order of load. */
    List<Observed> points();

    /**
     * Whether at all these points requests of one length each wait for another to end. They then start and finish
     * together, and their TTFT is mostly the wait for each other's prompts.
     */
    boolean movesInConvoys(List<Integer> points);

    /** One prediction for each of these points, in their order. Any thread may call it. */
    List<Predicted> predict(Hypothesis hypothesis, List<Integer> points, Effort effort);
}
