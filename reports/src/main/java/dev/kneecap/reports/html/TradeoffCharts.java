package dev.kneecap.reports.html;

import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Segment;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.findings.Verdict;
import dev.kneecap.reports.chart.KneePlaces;
import dev.kneecap.reports.html.Plot.Dot;
import dev.kneecap.reports.words.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The charts that depend on the latency chosen: the curve itself, and the price of its steps. */
final class TradeoffCharts {
    private static final Latency TPOT = Latency.parse("tpot");

    private TradeoffCharts() {}

    static Optional<Page.Chart> curve(String latency, List<Shown> sweeps) {
        var plot = new Plot(latency + " against throughput", "Achieved output tokens/s", Words::duration);
        for (Shown shown : sweeps) {
            Findings findings = shown.findings();
            List<JudgedPoint> points = findings.placedPoints();
            String statistic = latency.equals(Words.latency(findings.shownLatency()))
                    ? ""
                    : Words.latency(findings.shownLatency());
            plot.line(
                    "thin c" + shown.look(),
                    points.stream().map(point -> dot(shown, point)).toList());
            plot.series(
                    shown.name().isEmpty() ? "frontier" : shown.named(statistic),
                    shown.look(),
                    0,
                    points.stream()
                            .filter(point -> point.dominatedBy() == null)
                            .map(point -> dot(shown, point))
                            .sorted(Comparator.comparingDouble(Dot::x))
                            .toList());
            findings.slosOnTheAxis().forEach(plot::limit);
        }
        for (Shown shown : sweeps) {
            List<Dot> dominated = shown.findings().placedPoints().stream()
                    .filter(point -> point.dominatedBy() != null)
                    .map(point -> dot(shown, point))
                    .toList();
            plot.marks("c" + shown.look(), "s" + shown.look(), dominated);
            if (!dominated.isEmpty()) {
                plot.key(new Page.Key("hollow", "s0", false, "dominated"));
            }
        }
        for (Shown shown : sweeps) {
            addKnee(
                    plot,
                    shown,
                    "power",
                    Optional.ofNullable(shown.findings().power().position()).stream()
                            .toList());
            addKnee(plot, shown, "saturation", KneePlaces.saturation(shown.findings()));
            addKnee(plot, shown, "segmented", KneePlaces.segmented(shown.findings()));
        }
        return plot.draw(
                true,
                "The numbers beside the points are their loads. A point is dominated if another is better on both axes.");
    }

    private static void addKnee(Plot plot, Shown shown, String kind, List<Position> places) {
        for (Position at : places) {
            plot.marks(
                    "knee c" + shown.look(),
                    kind,
                    List.of(Dot.of(
                            at.throughput(), plot.yScale().isLog() ? onALogAxis(at, shown) : at.latencyMs(), null)));
            plot.key(new Page.Key("knee", kind, false, kind + " knee"));
        }
    }

    /** A knee between two points is drawn on the straight line that joins them there. */
    private static double onALogAxis(Position knee, Shown shown) {
        for (JudgedPoint point : shown.findings().placedPoints()) {
            Segment step = point.step();
            if (step != null
                    && point.point().equals(knee.point())
                    && step.latencyCostMs() != 0
                    && Double.isFinite(step.latencyCostMs())) {
                double share = (knee.latencyMs() - step.from().latencyMs()) / step.latencyCostMs();
                return step.from().latencyMs()
                        * Math.pow(step.to().latencyMs() / step.from().latencyMs(), share);
            }
        }
        return knee.latencyMs();
    }

    private static Dot dot(Shown shown, JudgedPoint judged) {
        OperatingPoint point = judged.point();
        Stream<String> latencies = Stream.of(
                        Stream.of(shown.findings().shownLatency()),
                        shown.findings().slos().stream().map(Slo::latency),
                        Stream.of(Latency.DEFAULT, TPOT))
                .flatMap(each -> each)
                .flatMap(latency ->
                        Stream.ofNullable(shown.curve().resolve(latency).value()))
                .distinct()
                .map(latency -> Shown.latency(point, latency));
        String tip = shown.tip(
                point.load(),
                Stream.of(
                                Stream.of(Shown.throughput(point)),
                                latencies,
                                Stream.of(Words.verdict(judged)),
                                Shown.caveats(point))
                        .flatMap(lines -> lines));
        Capacity capacity = shown.findings().capacity().value();
        boolean isCapacity = capacity != null && capacity.point().equals(point);
        boolean major = isCapacity
                || judged.verdicts().contains(Verdict.KNEE)
                || judged.verdicts().contains(Verdict.PEAK);
        return new Dot(
                judged.placed().throughput(),
                judged.placed().latencyMs(),
                tip,
                judged.dominatedBy() != null,
                (isCapacity ? "capacity: " : "") + Words.number(point.load()),
                major);
    }

    /** For sweeps on one axis. */
    static Optional<Page.Chart> prices(String latency, List<Shown> sweeps) {
        var plot = new Plot(latency + " paid for each further token/s", Shown.axisTitle(sweeps), Words::duration);
        for (Shown shown : sweeps) {
            plot.series(
                    shown.name(),
                    shown.look(),
                    0,
                    shown.findings().points().stream()
                            .flatMap(point -> Stream.ofNullable(point.step()))
                            .filter(step -> step.price() > 0)
                            .map(step -> Dot.of(
                                    step.to().load(),
                                    1000 * step.price(),
                                    shown.tip(
                                            step.to().load(),
                                            "The step from "
                                                    + Words.number(step.from().load()) + " bought "
                                                    + Words.throughput(step.throughputGain()) + " for "
                                                    + Words.duration(step.latencyCostMs()))))
                            .toList());
        }
        return plot.draw(false, "Steps that were free, or bought no throughput, are in the table only.");
    }
}
