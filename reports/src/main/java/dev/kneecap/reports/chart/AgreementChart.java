package dev.kneecap.reports.chart;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.reports.words.Words;
import java.awt.Color;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A PNG of measured against predicted: a panel for each figure, along the knob. */
public final class AgreementChart {
    private static final Color SIMULATED = Picture.PALETTE.getFirst();
    private static final Color OUTSIDE = Picture.PALETTE.get(1);

    /** Values that span more than this factor get a logarithmic axis. */
    private static final double WIDE = 30;

    private AgreementChart() {}

    public static void writePng(Agreement agreement, OutputStream out) throws IOException {
        List<ComparedPoint> points = agreement.points().stream()
                .filter(point -> Double.isFinite(point.load()) && point.load() > 0)
                .toList();
        if (points.isEmpty()) {
            throw new IOException("no point has a load to draw it at");
        }
        Picture.writePng(agreement.figures(), figure -> panel(agreement, points, figure), out);
    }

    private static XYChart panel(Agreement agreement, List<ComparedPoint> points, Figure figure) {
        var chart = new XYChart(Picture.WIDTH, Picture.HEIGHT);
        chart.setTitle(agreement
                .fitErrors(figure)
                .map(errors -> String.format(
                        Locale.ROOT,
                        "%s: fitted to %.1f%% at the median",
                        Words.figure(agreement, figure),
                        100 * errors.median()))
                .orElse(Words.figure(agreement, figure) + ": not fitted"));
        chart.setXAxisTitle(
                Words.printable(agreement.axis().name()) + (agreement.axis().equals(Axis.RATE) ? " (requests/s)" : ""));
        chart.setYAxisTitle(Words.figure(agreement, figure));
        Picture.style(chart.getStyler());
        // With a formatting function, XChart would put linear ticks on a logarithmic axis.
        chart.getStyler()
                .setDecimalPattern("#,##0.###")
                .setLegendPosition(Styler.LegendPosition.OutsideS)
                .setLegendLayout(Styler.LegendLayout.Horizontal);
        add(chart, "simulated", points, point -> point.predicted().get(figure))
                .ifPresent(series -> series.setMarker(SeriesMarkers.NONE).setLineColor(SIMULATED));
        add(chart, "measured", points, point -> point.measured().get(figure))
                .ifPresent(series -> series.setMarker(SeriesMarkers.CIRCLE)
                        .setMarkerColor(Picture.INK)
                        .setLineStyle(SeriesLines.NONE));
        add(
                        chart,
                        "predicted from the other points",
                        points,
                        point -> point.leftOut().get(figure))
                .ifPresent(series ->
                        series.setMarker(Marks.SQUARE).setMarkerColor(SIMULATED).setLineStyle(SeriesLines.NONE));
        add(
                        chart,
                        "outside the data",
                        points,
                        point -> point.outside().isEmpty()
                                ? null
                                : point.predicted().get(figure))
                .ifPresent(series ->
                        series.setMarker(Marks.CROSS).setMarkerColor(OUTSIDE).setLineStyle(SeriesLines.NONE));
        DoubleSummaryStatistics values = chart.getSeriesMap().values().stream()
                .flatMapToDouble(series -> Arrays.stream(series.getYData()))
                .summaryStatistics();
        boolean wide = values.getMax() > WIDE * values.getMin();
        chart.getStyler()
                .setXAxisLogarithmic(
                        points.getLast().load() > WIDE * points.getFirst().load())
                .setYAxisLogarithmic(wide)
                .setYAxisMin(wide ? Math.pow(10, Math.floor(Math.log10(values.getMin()))) : 0);
        return chart;
    }

    private static Optional<XYSeries> add(
            XYChart chart, String name, List<ComparedPoint> points, Function<ComparedPoint, @Nullable Double> value) {
        List<ComparedPoint> known =
                points.stream().filter(point -> value.apply(point) != null).toList();
        return known.isEmpty()
                ? Optional.empty()
                : Optional.of(chart.addSeries(
                        name,
                        known.stream().mapToDouble(ComparedPoint::load).toArray(),
                        known.stream()
                                .mapToDouble(point -> Objects.requireNonNull(value.apply(point)))
                                .toArray()));
    }
}
