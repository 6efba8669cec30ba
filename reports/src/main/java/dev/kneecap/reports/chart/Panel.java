package dev.kneecap.reports.chart;

import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.findings.Verdict;
import dev.kneecap.reports.words.Words;
import java.awt.BasicStroke;
import java.awt.Color;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.XYStyler;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.Marker;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** One pair of axes. Colour tells curves apart, and shape tells verdicts apart. */
final class Panel {
    static final int MAX_CURVES = 4;

    private static final double HEADROOM = 1.1;

    /** An SLO or an overloaded point further above the rest than this would flatten them, so it is left out. */
    private static final double MAX_STRETCH = 3;

    private final XYChart chart;
    private final List<Findings> curves;
    private final double msPerUnit;
    private final double right;
    private final double topMs;

    private Panel(List<Findings> curves) {
        this.curves = curves;
        this.chart = new XYChart(Picture.WIDTH, Picture.HEIGHT);
        List<Position> all = curves.stream()
                .flatMap(each -> positions(each, _ -> true).stream())
                .toList();
        double worthDrawingMs =
                curves.stream().mapToDouble(Findings::topLatencyMs).max().orElseThrow();
        double highestMs = all.stream().mapToDouble(Position::latencyMs).max().orElseThrow();
        double slowestMs = highestMs <= MAX_STRETCH * worthDrawingMs ? highestMs : worthDrawingMs;
        this.right =
                HEADROOM * all.stream().mapToDouble(Position::throughput).max().orElseThrow();
        this.topMs = HEADROOM
                * slos().stream()
                        .mapToDouble(Slo::limitMs)
                        .filter(limit -> limit <= MAX_STRETCH * worthDrawingMs)
                        .reduce(slowestMs, Math::max);
        this.msPerUnit = topMs >= 2000 ? 1000 : 1;
    }

    static XYChart of(List<Findings> curves) {
        return new Panel(curves).build();
    }

    private XYChart build() {
        style();
        for (int i = 0; i < curves.size(); i++) {
            addCurve(curves.get(i), Picture.PALETTE.get(i), i);
        }
        addMarks(
                "dominated",
                Marks.CROSS,
                each -> positions(
                        each,
                        point -> point.dominatedBy() != null && point.placed().latencyMs() <= topMs));
        addMarks(
                curves.stream().allMatch(each -> each.power().bracketed())
                        ? "power knee"
                        : "power knee (not bracketed if at an end)",
                Marks.RING,
                each -> positions(each, point -> point.verdicts().contains(Verdict.KNEE)));
        addMarks("saturation knee", Marks.DIAMOND, KneePlaces::saturation);
        addMarks("segmented knee", Marks.SQUARE, KneePlaces::segmented);
        slos().stream().filter(slo -> slo.limitMs() <= topMs).forEach(this::addSlo);
        chart.getStyler().setLegendPosition(LegendPlace.clearOf(chart));
        chart.addAnnotation(new PointLabels(labels()));
        return chart;
    }

    private void style() {
        Findings first = curves.getFirst();
        chart.setTitle(curves.size() == 1 ? name(first) : "");
        chart.setXAxisTitle("Achieved throughput (output tokens/s)");
        chart.setYAxisTitle(Words.latency(first.shownLatency()) + (msPerUnit == 1 ? " (ms)" : " (s)"));
        XYStyler styler = chart.getStyler();
        styler.setXAxisMin(0.0).setXAxisMax(right).setYAxisMin(0.0).setYAxisMax(topMs / msPerUnit);
        Picture.style(styler);
        styler.setxAxisTickLabelsFormattingFunction(Words::number).setyAxisTickLabelsFormattingFunction(Words::number);
    }

    /** A thin line follows the knob through every point, and a thick one joins the frontier. */
    private void addCurve(Findings findings, Color colour, int index) {
        List<Position> frontier = positions(findings, point -> point.dominatedBy() == null).stream()
                .sorted(Comparator.comparingDouble(Position::throughput))
                .toList();
        add("sweep " + index, positions(findings, _ -> true), colour, SeriesMarkers.NONE)
                .setLineStyle(new BasicStroke(0.7f))
                .setShowInLegend(false);
        String label = (curves.size() == 1 ? "frontier" : name(findings)) + ", by "
                + Words.printable(findings.curve().axis().name());
        if (!frontier.isEmpty()) {
            add("frontier " + index, frontier, colour, SeriesMarkers.CIRCLE)
                    .setLineStyle(new BasicStroke(2.2f))
                    .setLabel(label);
        }
    }

    private void addMarks(String name, Marker marker, Function<Findings, List<Position>> where) {
        List<Position> positions = curves.stream()
                .flatMap(each -> where.apply(each).stream().flatMap(at -> KneePlaces.inView(each, at, topMs).stream()))
                .toList();
        boolean offTheTop =
                curves.stream().flatMap(each -> where.apply(each).stream()).anyMatch(at -> at.latencyMs() > topMs);
        if (!positions.isEmpty()) {
            add(name, positions, Picture.INK, marker)
                    .setLineStyle(SeriesLines.NONE)
                    .setLabel(offTheTop ? name + " (off the top)" : name);
        }
    }

    private void addSlo(Slo slo) {
        double y = slo.limitMs() / msPerUnit;
        chart.addSeries(slo.toString(), new double[] {0, right}, new double[] {y, y})
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Picture.INK)
                .setLineStyle(SeriesLines.DASH_DASH)
                .setLabel("SLO: " + Words.slo(slo));
    }

    private XYSeries add(String key, List<Position> positions, Color colour, Marker marker) {
        XYSeries series = chart.addSeries(
                key,
                positions.stream().mapToDouble(Position::throughput).toArray(),
                positions.stream()
                        .mapToDouble(each -> each.latencyMs() / msPerUnit)
                        .toArray());
        series.setMarker(marker).setMarkerColor(colour).setLineColor(colour);
        return series;
    }

    /** Knees come first, since a label that would cover an earlier one is dropped. */
    private List<PointLabels.Label> labels() {
        List<PointLabels.Label> labels = new ArrayList<>();
        for (int i = 0; i < curves.size(); i++) {
            for (JudgedPoint point : curves.get(i).placedPoints()) {
                Position at = point.placed();
                if (at.latencyMs() > topMs) {
                    continue;
                }
                labels.add(
                        point.verdicts().contains(Verdict.KNEE) ? 0 : labels.size(),
                        new PointLabels.Label(
                                Words.number(at.load()),
                                at.throughput(),
                                at.latencyMs() / msPerUnit,
                                Picture.PALETTE.get(i)));
            }
        }
        return labels;
    }

    private List<Slo> slos() {
        return curves.stream()
                .flatMap(each -> each.slosOnTheAxis().stream())
                .distinct()
                .toList();
    }

    private static List<Position> positions(Findings findings, Predicate<JudgedPoint> which) {
        return findings.placedPoints().stream()
                .filter(which)
                .map(JudgedPoint::placed)
                .toList();
    }

    private static String name(Findings findings) {
        return Words.printable(findings.curve().name()) + " (" + Words.origin(findings.curve()) + ")";
    }
}
