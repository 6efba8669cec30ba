package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.reports.words.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the user reads when a job ends: the answers, then the points, then the picture. */
public final class ConsoleSummary {
    private static final int LABEL_WIDTH = 19;

    /** Up to 81 characters (100 with the label) that end at a space, but not between a figure and its unit. */
    private static final Pattern LINE = Pattern.compile("(.{1,81})(?:(?<!\\d) |$)");

    /** More curves than this scroll out of sight if each is shown in full. */
    private static final int MOST_IN_FULL = 4;

    private ConsoleSummary() {}

    /** A few curves in full, or one line for each of many. */
    public static String render(List<Findings> all) {
        return all.size() > MOST_IN_FULL
                ? Overview.render(all)
                : all.stream().map(ConsoleSummary::render).collect(Collectors.joining("\n"));
    }

    public static String render(Findings findings) {
        return Stream.of(
                        title(findings),
                        labelled(Answers.of(findings)),
                        PointTable.of(findings),
                        TerminalPlot.render(findings))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    /** For points that were chosen to find the capacity alone. They crowd around it, and say little of any knee. */
    public static String renderCapacity(Findings findings, List<Trial> runs) {
        var answers = new LinkedHashMap<String, String>();
        answers.put("Capacity", Answers.capacityOf(findings));
        answers.put("Knees", "not looked for; knees=true in --profile does that too.");
        if (findings.curve().origin() == Origin.MEASURED) {
            answers.put(
                    "Next",
                    "'kneecap plan REPORT --demand 10x' fits all the points at once, for a surer rate and a count of replicas.");
        }
        return String.join("\n", title(findings), labelled(answers), PointTable.ofCapacity(findings, runs));
    }

    /** The curve's own figure of TPOT. */
    static Latency tpotOf(Curve curve) {
        Latency typical = new Latency(Latency.Metric.TPOT, Latency.Statistic.TYPICAL);
        return Objects.requireNonNullElse(curve.resolve(typical).value(), typical);
    }

    private static String title(Findings findings) {
        Curve curve = findings.curve();
        Latency latency = findings.latency().value();
        boolean unstated = latency != null
                && latency.statistic() == Latency.Statistic.TYPICAL
                && !curve.axis().equals(KernelResults.BATCH);
        return Words.printable(curve.name()) + " (" + Words.origin(curve)
                + (unstated ? "; the source does not name its latency statistic" : "") + ")\n";
    }

    /** Sentences in a wrapped column beside their labels. */
    public static String labelled(Map<String, String> sentences) {
        StringBuilder text = new StringBuilder();
        sentences.forEach((label, answer) -> text.append(("  %-" + (LABEL_WIDTH - 2) + "s").formatted(label))
                .append(LINE.matcher(answer)
                        .replaceAll("$1\n")
                        .indent(LABEL_WIDTH)
                        .stripLeading()));
        return text.toString();
    }
}
