package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.knee.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * A method's record on one group of trials. A figure is NaN where no trial bears on it.
 *
 * @param group a family, {@code all}, or a condition such as {@code noise 3%}
 * @param right the share within the tolerance, of the trials that have a knee; a miss counts as wrong
 * @param bias the median signed error of the answers given, as a share of the truth. In {@link Experiment#SAME_TARGET}, the method's bias over all trials is taken out of the other errors
 * @param misses the share of trials with a knee in which none was found
 * @param falseKnees the share of trials without a knee in which one was found
 * @param coverage the share of intervals that held the truth
 * @param points the mean for a trial
 * @param serverSeconds the mean for a trial
 */
public record Score(
        Experiment experiment,
        String method,
        String group,
        int trials,
        double right,
        double bias,
        double medianError,
        double p90Error,
        double misses,
        double falseKnees,
        double coverage,
        double points,
        double serverSeconds) {

    public static final String ALL = "all";

    /** A score for each family, for all of them together, and for each condition. */
    public static List<Score> of(List<Attempt> attempts) {
        record Key(Experiment experiment, String method, String group) {}
        var groups = new LinkedHashMap<Key, List<Attempt>>();
        List<Function<Attempt, List<String>>> groupings =
                List.of(attempt -> List.of(attempt.family().key()), _ -> List.of(ALL), Attempt::labels);
        for (var grouping : groupings) {
            for (Attempt attempt : attempts) {
                for (String group : grouping.apply(attempt)) {
                    groups.computeIfAbsent(
                                    new Key(attempt.experiment(), attempt.method(), group), _ -> new ArrayList<>())
                            .add(attempt);
                }
            }
        }
        List<String> methods = attempts.stream().map(Attempt::method).distinct().toList();
        ToDoubleFunction<Key> ratio = key -> key.experiment() == Experiment.SAME_TARGET
                ? 1 + bias(Objects.requireNonNull(groups.get(new Key(key.experiment(), key.method(), ALL))))
                : 1;
        return groups.entrySet().stream()
                .map(group -> of(group.getKey().group(), group.getValue(), ratio.applyAsDouble(group.getKey())))
                // Capacity is searched for on one family only.
                .filter(score ->
                        !score.experiment().isForCapacity() || !score.group().equals(Family.SIMULATED.key()))
                .sorted(Comparator.comparing(Score::experiment)
                        .thenComparingInt(score -> methods.indexOf(score.method())))
                .toList();
    }

    /** An answer is right if it is near {@code ratio} times the truth. */
    private static Score of(String group, List<Attempt> attempts, double ratio) {
        Experiment experiment = attempts.getFirst().experiment();
        List<Attempt> withKnee =
                attempts.stream().filter(attempt -> attempt.truth() != null).toList();
        List<Attempt> answered =
                withKnee.stream().filter(attempt -> attempt.answer() != null).toList();
        double[] errors =
                answered.stream().mapToDouble(attempt -> error(attempt, ratio)).toArray();
        double[] sizes = Arrays.stream(errors).map(Math::abs).toArray();
        return new Score(
                experiment,
                attempts.getFirst().method(),
                group,
                attempts.size(),
                share(
                        withKnee.stream(),
                        attempt ->
                                attempt.answer() != null && Math.abs(error(attempt, ratio)) <= experiment.tolerance()),
                bias(attempts),
                StatUtils.percentile(sizes, 50),
                StatUtils.percentile(sizes, 90),
                share(withKnee.stream(), attempt -> attempt.answer() == null),
                share(
                        attempts.stream().filter(attempt -> attempt.truth() == null),
                        attempt -> attempt.answer() != null),
                share(
                        answered.stream().filter(attempt -> interval(attempt) != null),
                        attempt -> Objects.requireNonNull(interval(attempt))
                                .holds(Objects.requireNonNull(attempt.truth()))),
                attempts.stream().mapToInt(Attempt::points).average().orElseThrow(),
                attempts.stream()
                        .mapToDouble(Attempt::serverSeconds)
                        .filter(seconds -> seconds > 0)
                        .average()
                        .orElse(Double.NaN));
    }

    /** Whether the group is a family, an axis or all of them, and not a condition. */
    public boolean isHeadline() {
        return List.of(ALL, Axis.RATE.name(), Axis.CONCURRENCY.name()).contains(group)
                || Arrays.stream(Family.values())
                        .anyMatch(family -> family.key().equals(group));
    }

    private static double bias(List<Attempt> attempts) {
        return StatUtils.percentile(
                attempts.stream()
                        .filter(attempt -> attempt.truth() != null && attempt.answer() != null)
                        .mapToDouble(attempt -> error(attempt, 1))
                        .toArray(),
                50);
    }

    private static double error(Attempt attempt, double ratio) {
        return Objects.requireNonNull(attempt.answer()).load() / (ratio * Objects.requireNonNull(attempt.truth())) - 1;
    }

    private static @Nullable Interval interval(Attempt attempt) {
        return Objects.requireNonNull(attempt.answer()).interval();
    }

    private static double share(Stream<Attempt> attempts, Predicate<Attempt> test) {
        return attempts.mapToInt(attempt -> test.test(attempt) ? 1 : 0)
                .average()
                .orElse(Double.NaN);
    }
}
