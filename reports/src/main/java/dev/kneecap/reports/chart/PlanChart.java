package dev.kneecap.reports.chart;

import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.reports.words.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A PNG of cost against latency: the frontier, and the cheapest deployment on each kind of hardware. */
public final class PlanChart {
    private PlanChart() {}

    public static void writePng(Planned plan, OutputStream out) throws IOException {
        if (plan.frontier().isEmpty()) {
            throw new IOException("no deployment keeps the SLO, so there is nothing to draw");
        }
        Picture.writePng(List.of(plan), PlanChart::panel, out);
    }

    private static XYChart panel(Planned plan) {
        var chart = new XYChart(Picture.WIDTH, Picture.HEIGHT);
        chart.setTitle(Words.printable(plan.subject()) + " (simulated)");
        chart.setXAxisTitle("Cost of a million output tokens");
        chart.setYAxisTitle(Words.latency(plan.demand().latency()) + " (ms)");
        Picture.style(chart.getStyler());
        chart.getStyler()
                .setxAxisTickLabelsFormattingFunction(Words::number)
                .setyAxisTickLabelsFormattingFunction(Words::number)
                .setXAxisMin(0.0)
                .setYAxisMin(0.0);
        Stream.concat(plan.frontier().stream(), plan.byHardware().stream())
                .collect(Collectors.groupingBy(offer -> offer.candidate().gpu(), TreeMap::new, Collectors.toList()))
                .forEach((gpu, offers) -> add(chart, gpu, plan, offers)
                        .setMarker(SeriesMarkers.CIRCLE)
                        .setLineStyle(SeriesLines.NONE));
        add(chart, "frontier", plan, plan.frontier())
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Picture.INK);
        return chart;
    }

    private static XYSeries add(XYChart chart, String name, Planned plan, List<Offer> offers) {
        return chart.addSeries(
                name,
                offers.stream().mapToDouble(plan.prices()::perMillionTokens).toArray(),
                offers.stream().mapToDouble(Offer::latencyMs).toArray());
    }
}
