package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.reports.words.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A curve's points, one to a row, with notes on what the marks mean. */
final class PointTable {
    private final Findings findings;
    private final Curve curve;
    /** Those of a search for the capacity alone; empty for any other curve. */
    private final List<Trial> runs;

    /** The promises, each naming the statistic that the curve has for it. */
    private final List<Slo> slos;

    private PointTable(Findings findings, List<Trial> runs) {
        this.runs = runs;
        this.findings = findings;
        curve = findings.curve();
        slos = findings.slosInTheData();
    }

    static String of(Findings findings) {
        return new PointTable(findings, List.of()).render();
    }

    /** A search's points differ widely in length, so each says how many requests it rests on. */
    static String ofCapacity(Findings findings, List<Trial> runs) {
        return new PointTable(findings, runs).render();
    }

    private boolean withKnees() {
        return runs.isEmpty();
    }

    private String render() {
        return findings.points().isEmpty() ? "" : rows() + notes();
    }

    /** A point's own run or, if it is a mean, all those at its load. */
    private String requests(JudgedPoint row) {
        List<Trial> own =
                runs.stream().filter(run -> run.point().equals(row.point())).toList();
        long requests = (own.isEmpty()
                        ? runs.stream().filter(run -> run.load() == row.point().load())
                        : own.stream())
                .mapToLong(Trial::succeeded)
                .sum();
        return runs.isEmpty() ? "" : Long.toString(requests);
    }

    /** Whether it kept the promises above the load at which the other points put the limit. */
    private boolean isLucky(OperatingPoint point) {
        Estimate limit = findings.capacityEstimate();
        Capacity capacity = findings.capacity().value();
        return limit != null
                && capacity != null
                && point.load() > Math.max(limit.load(), capacity.point().load())
                && !point.isUnthrottled()
                && point.caveats().isEmpty()
                && !point.misses(slos)
                && slos.stream().allMatch(slo -> point.latenciesMs().containsKey(slo.latency()));
    }

    private String rows() {
        boolean rate = curve.axis().equals(Axis.RATE);
        TextTable<JudgedPoint> table = new TextTable<JudgedPoint>()
                .right(
                        Words.printable(curve.axis().name()),
                        row -> Words.number(row.point().load()))
                .right("requests", this::requests)
                .right("served/s", row -> rate ? blankOr(row.point().requestsPerSecond(), Words::number) : "")
                .right("tokens/s", row -> blankOr(row.point().throughput(), Words::number));
        // The reader should see why a point missed a promise.
        Stream.concat(judged(), Stream.of(ConsoleSummary.tpotOf(curve)))
                .distinct()
                .forEach(latency -> table.right(Words.latency(latency), row -> latency(row.point(), latency)));
        boolean preempts = curve.axis().isServerSetting()
                || curve.points().stream().anyMatch(point -> Objects.requireNonNullElse(point.preemptions(), 0L) > 0);
        table.right("preemptions", row -> preempts ? blankOr(row.point().preemptions(), String::valueOf) : "");
        if (withKnees()) {
            table.right("power", row -> blankOr(row.power(), Words::number))
                    .right(
                            "price",
                            row -> blankOr(row.step(), step -> step.isFree() ? "free" : Words.number(step.price())));
        }
        return table.left("verdict", this::verdict).render(findings.points());
    }

    private Stream<Latency> judged() {
        return Stream.concat(Stream.of(findings.shownLatency()), slos.stream().map(Slo::latency));
    }

    private static String latency(OperatingPoint point, Latency latency) {
        return blankOr(
                point.latenciesMs().get(latency),
                ms -> (point.unsupported().contains(latency) ? "~" : "") + Words.duration(ms));
    }

    private String verdict(JudgedPoint row) {
        OperatingPoint point = row.point();
        Capacity capacity = findings.capacity().value();
        String promise = capacity != null && capacity.point().equals(point)
                ? "capacity"
                : point.misses(slos) ? "misses the SLO" : isLucky(point) ? "lucky" : "";
        return Stream.concat(
                        Stream.of(promise, withKnees() ? Words.verdict(row) : ""),
                        point.caveats().stream().sorted().map(Caveat::key))
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private String notes() {
        List<String> notes = new ArrayList<>();
        List<OperatingPoint> points = curve.points();
        if (withKnees() && findings.points().stream().anyMatch(row -> row.step() != null)) {
            notes.add(
                    "power: tokens/s over seconds of latency. price: seconds of latency that the step paid per token/s.");
        }
        if (!withKnees()) {
            notes.add("requests: those that ended after the point's warm-up.");
        }
        if (points.stream().anyMatch(this::isLucky)) {
            notes.add("lucky: it kept the SLO, but the points as a whole put the limit no higher.");
        }
        if (points.stream().anyMatch(point -> judged().anyMatch(point.unsupported()::contains))) {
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
