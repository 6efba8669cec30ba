package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.reports.words.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
                        points(findings),
                        TerminalPlot.render(findings))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n"));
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

    private static String points(Findings findings) {
        Curve curve = findings.curve();
        Latency tpot = tpotOf(curve);
        boolean rate = curve.axis().equals(Axis.RATE);
        TextTable<JudgedPoint> table = new TextTable<JudgedPoint>()
                .right(
                        Words.printable(curve.axis().name()),
                        row -> Words.number(row.point().load()))
                .right("served/s", row -> rate ? blankOr(row.point().requestsPerSecond(), Words::number) : "")
                .right("tokens/s", row -> blankOr(row.point().throughput(), Words::number))
                .right(Words.latency(findings.shownLatency()), row -> latency(row.point(), findings.shownLatency()));
        // The reader should see why a point missed a promise.
        Stream.concat(
                        findings.slos().stream()
                                .map(slo -> curve.resolve(slo.latency()).value()),
                        Stream.of(tpot))
                .filter(Objects::nonNull)
                .filter(latency -> !latency.equals(findings.shownLatency()))
                .distinct()
                .forEach(latency -> table.right(Words.latency(latency), row -> latency(row.point(), latency)));
        boolean preempts = curve.axis().isServerSetting()
                || curve.points().stream().anyMatch(point -> Objects.requireNonNullElse(point.preemptions(), 0L) > 0);
        table.right("preemptions", row -> preempts ? blankOr(row.point().preemptions(), String::valueOf) : "")
                .right("power", row -> blankOr(row.power(), Words::number))
                .right("price", row -> blankOr(row.step(), step -> step.isFree() ? "free" : Words.number(step.price())))
                .left("verdict", ConsoleSummary::verdict);
        return curve.points().isEmpty() ? "" : table.render(findings.points()) + notes(findings);
    }

    private static String latency(OperatingPoint point, Latency latency) {
        return blankOr(
                point.latenciesMs().get(latency),
                ms -> (point.unsupported().contains(latency) ? "~" : "") + Words.duration(ms));
    }

    private static String verdict(JudgedPoint row) {
        Stream<String> verdicts = Stream.of(Words.verdict(row)).filter(text -> !text.isEmpty());
        Stream<String> caveats = row.point().caveats().stream().sorted().map(Caveat::key);
        return Stream.concat(verdicts, caveats).collect(Collectors.joining(", "));
    }

    private static String notes(Findings findings) {
        List<String> notes = new ArrayList<>();
        if (findings.points().stream().anyMatch(row -> row.step() != null)) {
            notes.add(
                    "power: tokens/s over seconds of latency. price: seconds of latency that the step paid per token/s.");
        }
        List<OperatingPoint> points = findings.curve().points();
        if (points.stream()
                .anyMatch(point -> point.unsupported().contains(findings.shownLatency())
                        || findings.slos().stream()
                                .anyMatch(slo -> point.unsupported().contains(slo.latency())))) {
            notes.add("~: this percentile rests on too few requests.");
        }
        points.stream()
                .flatMap(point -> point.caveats().stream())
                .distinct()
                .sorted()
                .forEach(caveat -> notes.add(caveat.key() + ": " + caveat.description() + "."));
        return String.join("\n", notes).indent(2);
    }

    private static <T> String blankOr(@Nullable T value, Function<T, String> toText) {
        return value == null ? "" : toText.apply(value);
    }
}
