package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.fit.Figure;
import java.util.List;
import java.util.Map;

/** Measurements of a server, and the way to make the same ones of a simulated server. */
public interface Evidence {
    /**
     * One point.
     *
     * @param noise for each figure that is to be fitted, the relative error that even a right model would show
     */
    record Observed(double load, Map<Figure, Double> values, Map<Figure, Double> noise) {
        static double usualNoise(Figure figure) {
            return switch (figure) {
                case THROUGHPUT -> 0.01;
                case TPOT, E2E -> 0.02;
                case TTFT -> 0.06;
            };
        }
    }

    /** A point's simulated figures, and the conditions that the server met there. */
    record Predicted(Map<Figure, Double> values, Support conditions) {}

    /** How many requests a point gets that has no size of its own. */
    enum Effort {
        SEARCH,
        /** As many as {@code run} gives it. */
        REPORT
    }

    Axis axis();

    Map<Figure, Latency> latencies();

    List<Observed> points();

    /** One prediction for each of these points, in their order. */
    List<Predicted> predict(Hypothesis hypothesis, List<Integer> points, Effort effort);
}
