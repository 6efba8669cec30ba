package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Measurement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The conditions that a server was seen under: its mean batch, and the mean lengths of its requests. */
public record Support(double leastBatch, double mostBatch, double promptTokens, double outputTokens) {
    private static final double BATCH_REACH = 1.5;
    private static final double LENGTH_REACH = 2;

    /** Those of one simulated point. */
    public static Support of(Measurement point) {
        double batch = Objects.requireNonNull(point.server().running()).mean();
        return new Support(
                batch,
                batch,
                point.metrics()
                        .summary(Quantity.PROMPT_TOKEN_COUNT, View.SUCCESSFUL)
                        .mean(),
                point.metrics()
                        .summary(Quantity.OUTPUT_TOKEN_COUNT, View.SUCCESSFUL)
                        .mean());
    }

    /** Those of several points of one workload. */
    static Support over(List<Support> points) {
        List<Support> answered = points.stream()
                .filter(point -> !Double.isNaN(point.outputTokens))
                .toList();
        BadInputException.require(
                !answered.isEmpty(), "the points are too short for any request to finish; measure for longer");
        return new Support(
                points.stream().mapToDouble(Support::leastBatch).min().orElseThrow(),
                points.stream().mapToDouble(Support::mostBatch).max().orElseThrow(),
                answered.stream().mapToDouble(Support::promptTokens).average().orElseThrow(),
                answered.stream().mapToDouble(Support::outputTokens).average().orElseThrow());
    }

    /** The ways in which other conditions lie outside these. */
    public List<String> doubts(Support other) {
        var doubts = new ArrayList<String>();
        if (isExceededBy(other)) {
            doubts.add("larger batches than the %.0f that were measured".formatted(mostBatch));
        }
        if (other.leastBatch < leastBatch / BATCH_REACH - 1) {
            doubts.add("smaller batches than the %.0f that were measured".formatted(leastBatch));
        }
        if (isFar(other.promptTokens, promptTokens)) {
            doubts.add("prompts far from the %.0f tokens that were measured".formatted(promptTokens));
        }
        if (isFar(other.outputTokens, outputTokens)) {
            doubts.add("replies far from the %.0f tokens that were measured".formatted(outputTokens));
        }
        return doubts;
    }

    /** Whether the other's batch is further above these than predictions reach. */
    boolean isExceededBy(Support other) {
        return other.mostBatch > BATCH_REACH * mostBatch + 1;
    }

    private static boolean isFar(double tokens, double measured) {
        return tokens > 0 && Math.abs(Math.log(tokens / measured)) > Math.log(LENGTH_REACH);
    }
}
