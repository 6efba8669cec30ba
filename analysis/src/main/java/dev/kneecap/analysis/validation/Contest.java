package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.knee.Interval;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Two finders' shares on one measure, from the same sweeps.
 *
 * @param measure what the shares count, in words
 */
public record Contest(String measure, double share, double rivalShare, Outcome outcome) {

    public enum Outcome {
        BETTER,
        WORSE,
        TOO_CLOSE,
        /** Ahead on a measure that any constant answer wins, while behind at following the knee. */
        NO_CREDIT,
        /** Of a verdict: better on one measure, and worse on another. */
        MIXED
    }

    /** The measures on which both have a score, with following the knee first. Neither finder chooses its target. */
    public static List<Contest> of(List<Score> scores, String method, String rival) {
        var sides = new Sides(scores, method, rival);
        Predicate<String> rising = Family.NO_KNEE.key()::equals;
        Predicate<String> withKnee = group -> !rising.test(group)
                && Stream.of(Family.values()).anyMatch(family -> family.key().equals(group));
        Contest following =
                sides.on("follows the true knee to within 10%", Experiment.SAME_TARGET, withKnee, Score::right, 1);
        return Stream.of(
                        following,
                        sides.on(
                                "sees a knee where there is none",
                                Experiment.SAME_TARGET,
                                rising,
                                Score::falseKnees,
                                -1),
                        sides.on("stays put on a longer sweep", Experiment.LONGER_SWEEP, withKnee, Score::right, 1))
                .filter(contest -> !Double.isNaN(contest.share + contest.rivalShare))
                .map(contest -> following.outcome == Outcome.WORSE && contest.outcome == Outcome.BETTER
                        ? new Contest(contest.measure, contest.share, contest.rivalShare, Outcome.NO_CREDIT)
                        : contest)
                .toList();
    }

    /** A finder is better only if it follows the knee better, and is worse on no measure. */
    public static Outcome verdict(List<Contest> contests) {
        List<Outcome> outcomes = contests.stream().map(Contest::outcome).toList();
        if (outcomes.contains(Outcome.WORSE)) {
            return outcomes.contains(Outcome.BETTER) ? Outcome.MIXED : Outcome.WORSE;
        }
        return outcomes.getFirst();
    }

    private record Sides(List<Score> scores, String method, String rival) {
        /** @param sign 1 if more is better, and -1 if less is */
        Contest on(
                String measure,
                Experiment experiment,
                Predicate<String> groups,
                ToDoubleFunction<Score> figure,
                int sign) {
            List<Score> rows = scores.stream()
                    .filter(score -> score.experiment() == experiment
                            && groups.test(score.group())
                            && !Double.isNaN(figure.applyAsDouble(score)))
                    .toList();
            Share own = Share.of(rows, method, figure);
            Share other = Share.of(rows, rival, figure);
            double lead = sign * (own.value() - other.value());
            Outcome ahead = lead > 0 ? Outcome.BETTER : Outcome.WORSE;
            boolean clear = Math.abs(lead) > Interval.STANDARD_ERRORS * Math.sqrt(own.variance() + other.variance());
            return new Contest(measure, own.value(), other.value(), clear ? ahead : Outcome.TOO_CLOSE);
        }
    }

    private record Share(double hits, double trials) {
        static Share of(List<Score> rows, String method, ToDoubleFunction<Score> figure) {
            List<Score> own =
                    rows.stream().filter(score -> score.method().equals(method)).toList();
            return new Share(
                    own.stream()
                            .mapToDouble(score -> score.trials() * figure.applyAsDouble(score))
                            .sum(),
                    own.stream().mapToDouble(Score::trials).sum());
        }

        double value() {
            return hits / trials;
        }

        /** With a hit and a miss added, as Agresti and Caffo do, so that a few trials that agree are not taken as sure. */
        double variance() {
            double share = (hits + 1) / (trials + 2);
            return share * (1 - share) / (trials + 2);
        }
    }
}
