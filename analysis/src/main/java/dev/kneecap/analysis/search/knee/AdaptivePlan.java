package dev.kneecap.analysis.search.knee;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The finer grid.
 *
 * @param concurrencies the candidates less those that were measured already; empty if the pass is skipped
 */
public record AdaptivePlan(
        String reason,
        List<Integer> concurrencies,
        @Nullable Double centre,
        @Nullable Integer anchor,
        @Nullable Integer step,
        List<Integer> candidates,
        List<Integer> excluded) {

    static AdaptivePlan skipped(String reason) {
        return new AdaptivePlan(reason, List.of(), null, null, null, List.of(), List.of());
    }

    static AdaptivePlan around(Assessment assessment, int pointsEachSide, int maxStep, List<Integer> measured) {
        if (assessment.centre().isEmpty()) {
            return skipped(assessment.status().reason());
        }
        double centre = assessment.centre().getAsDouble();
        int step = maxStep;
        while (step > 1 && anchor(centre, step) <= (long) pointsEachSide * step) {
            step--;
        }
        int anchor = anchor(centre, step);
        int spacing = step;
        List<Integer> candidates = IntStream.rangeClosed(-pointsEachSide, pointsEachSide)
                .map(i -> anchor + i * spacing)
                .filter(streams -> streams > 0)
                .boxed()
                .toList();
        List<Integer> fresh = candidates.stream()
                .filter(streams -> !measured.contains(streams))
                .toList();
        return new AdaptivePlan(
                fresh.isEmpty()
                        ? "every candidate was measured already"
                        : assessment.status().reason(),
                fresh,
                centre,
                anchor,
                step,
                candidates,
                candidates.stream().filter(measured::contains).toList());
    }

    private static int anchor(double centre, int step) {
        return (int) Math.max(step, Math.round(centre / step) * step);
    }

    public boolean isReady() {
        return !concurrencies.isEmpty();
    }
}
