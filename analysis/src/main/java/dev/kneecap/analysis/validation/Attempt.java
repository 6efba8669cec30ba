package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.knee.Estimate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One method's answer in one trial, beside the truth. Either is null where there is no knee.
 *
 * @param labels the groups that the trial belongs to, beside its family
 */
public record Attempt(
        Experiment experiment,
        String method,
        Family family,
        List<String> labels,
        @Nullable Double truth,
        @Nullable Estimate answer,
        int points,
        double serverSeconds) {}
