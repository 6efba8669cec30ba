package dev.kneecap.reports.console;

import dev.kneecap.analysis.validation.Contest;
import dev.kneecap.analysis.validation.Experiment;
import dev.kneecap.analysis.validation.Score;
import dev.kneecap.reports.words.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The scores of finders and searches: a table for each experiment. */
public final class ScoreTable {
    private ScoreTable() {}

    public static String render(List<Score> scores) {
        var text = new StringBuilder();
        for (Experiment experiment : Experiment.values()) {
            List<Score> rows = scores.stream()
                    .filter(score -> score.experiment() == experiment)
                    .toList();
            if (!rows.isEmpty()) {
                text.append(experiment.title())
                        .append("\n\n")
                        .append(table(experiment).render(rows))
                        .append('\n');
            }
        }
        return text + """
                Each method is held to the quantity that it defines. A miss counts against 'within'; the errors are of
                the answers given. 'covered' is how often a 90% interval held the truth.
                """;
    }

    /** One finder against another: the verdict, then each measure, with whether the difference is more than luck. */
    public static String contest(List<Score> scores, String method, String rival) {
        List<Contest> contests = Contest.of(scores, method, rival);
        String name = Words.printable(method);
        return "Verdict on " + name + " against " + rival + ": " + words(Contest.verdict(contests)) + ".\n\n"
                + new TextTable<Contest>()
                        .left("how often it", Contest::measure)
                        .right(name, contest -> percent("%.1f%%", contest.share()))
                        .right(rival, contest -> percent("%.1f%%", contest.rivalShare()))
                        .left(name + " is", contest -> words(contest.outcome()))
                        .render(contests)
                + "\nBoth are held to the true saturation point, each times its own median ratio to it.\n";
    }

    /** Every finder against the same target, and one of them against its own, over all the curves. */
    public static String brief(List<Score> scores, String method) {
        Map<Experiment, List<Score>> overall = scores.stream()
                .filter(score -> score.group().equals(Score.ALL))
                .filter(score -> score.experiment() == Experiment.SAME_TARGET
                        || score.method().equals(method))
                .collect(Collectors.groupingBy(Score::experiment));
        return Experiment.SAME_TARGET.title() + "\n\n"
                + table(Experiment.SAME_TARGET).render(overall.getOrDefault(Experiment.SAME_TARGET, List.of()))
                + "The power finders are after another knee, and so score low here.\n"
                + "\nAgainst its own truth(), which the verdict ignores; by default, its answer on a sweep with no noise\n\n"
                + table(Experiment.FINDER).render(overall.getOrDefault(Experiment.FINDER, List.of()))
                + "\n--by-condition shows every table, with each family of curves.\n";
    }

    private static String words(Contest.Outcome outcome) {
        return switch (outcome) {
            case BETTER -> "better";
            case WORSE -> "worse";
            case TOO_CLOSE -> "too close to tell; raise --trials";
            case NO_CREDIT -> "given no credit, as it follows the knee worse";
            case MIXED -> "mixed";
        };
    }

    private static TextTable<Score> table(Experiment experiment) {
        return new TextTable<Score>()
                .left("method", score -> Words.printable(score.method()))
                .left("curves", Score::group)
                .right("trials", score -> String.valueOf(score.trials()))
                .right(
                        "within " + Math.round(100 * experiment.tolerance()) + "%",
                        score -> percent("%.0f%%", score.right()))
                .right("bias", score -> percent("%+.1f%%", score.bias()))
                .right("median", score -> percent("%.1f%%", score.medianError()))
                .right("p90", score -> percent("%.1f%%", score.p90Error()))
                .right("missed", score -> percent("%.1f%%", score.misses()))
                .right("false", score -> percent("%.1f%%", score.falseKnees()))
                .right("covered", score -> percent("%.0f%%", score.coverage()))
                .right("points", score -> String.format(Locale.ROOT, "%.1f", score.points()))
                .right(
                        "server-s",
                        score -> Double.isNaN(score.serverSeconds())
                                ? ""
                                : String.valueOf(Math.round(score.serverSeconds())));
    }

    private static String percent(String form, double share) {
        return Double.isNaN(share) ? "" : String.format(Locale.ROOT, form, 100 * share);
    }
}
