package dev.kneecap.reports.chart;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.reports.words.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.style.Styler.LegendPosition;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A PNG of the rate served against the rate offered, beside the diagonal of a server that keeps up. */
public final class ServedRateChart {
    private ServedRateChart() {}

    /** Takes a rate sweep whose points have their served rates. */
    public static void writePng(Curve curve, OutputStream out) throws IOException {
        Picture.writePng(List.of(curve), ServedRateChart::panel, out);
    }

    private static XYChart panel(Curve curve) {
        double[] offered =
                curve.throttled().stream().mapToDouble(OperatingPoint::load).toArray();
        double[] served = curve.throttled().stream()
                .mapToDouble(point -> Objects.requireNonNull(point.requestsPerSecond()))
                .toArray();
        double[] diagonal = {0, offered[offered.length - 1]};
        var chart = new XYChart(Picture.WIDTH, Picture.HEIGHT);
        Picture.style(chart.getStyler());
        chart.getStyler().setLegendPosition(LegendPosition.InsideNW);
        chart.setTitle(Words.printable(curve.name()) + " (" + Words.origin(curve) + ")");
        chart.setXAxisTitle("Offered (requests/s)");
        chart.setYAxisTitle("Served (requests/s)");
        chart.addSeries("served", offered, served).setMarker(SeriesMarkers.CIRCLE);
        chart.addSeries("offered", diagonal, diagonal)
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Picture.INK)
                .setLineStyle(SeriesLines.DASH_DASH);
        return chart;
    }
}
