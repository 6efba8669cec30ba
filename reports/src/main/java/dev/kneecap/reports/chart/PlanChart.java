package dev.kneecap.reports.chart;

import dev.kneecap.analysis.plan.Offer;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.reports.words.Words;
import java.awt.Color;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.Marker;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A PNG of cost against latency: the frontier, and the cheapest deployment on each kind of hardware. */
public final class PlanChart {
    /** Room beyond the outermost point, for its label. */
    private static final double MARGIN = 1.12;

    private PlanChart() {}

    public static void writePng(Planned plan, OutputStream out) throws IOException {
        if (plan.frontier().isEmpty()) {
            throw new IOException("no deployment keeps the SLO, so there is nothing to draw");
        }
        Picture.writePng(List.of(plan), PlanChart::panel, out);
    }

    private static XYChart panel(Planned plan) {
        List<Offer> offers = plan.offers();
        var chart = new XYChart(Picture.WIDTH, Picture.HEIGHT);
        chart.setTitle(Words.printable(plan.subject().name()) + ": "
                + Words.number(plan.demand().requestsPerSecond()) + " requests/s (simulated)");
        chart.setXAxisTitle(
                plan.prices().areKnown()
                        ? "Cost of a million output tokens"
                        : plan.subject().hardwareKnown() ? "GPUs" : "Replicas");
        chart.setYAxisTitle(Words.latency(plan.demand().latency()) + " at the demand (ms)");
        Picture.style(chart.getStyler());
        chart.getStyler()
                .setxAxisTickLabelsFormattingFunction(Words::number)
                .setyAxisTickLabelsFormattingFunction(Words::number)
                .setXAxisMin(0.0)
                .setXAxisMax(MARGIN
                        * offers.stream()
                                .mapToDouble(offer -> cost(plan, offer))
                                .max()
                                .orElseThrow())
                .setYAxisMin(0.0)
                .setYAxisMax(MARGIN
                        * offers.stream().mapToDouble(Offer::latencyMs).max().orElseThrow());
        offers.stream()
                .collect(Collectors.groupingBy(
                        offer -> plan.subject().hardwareKnown()
                                ? offer.candidate().gpu()
                                : "your server",
                        TreeMap::new,
                        Collectors.toList()))
                .forEach((gpu, same) -> mark(chart, gpu, plan, same, SeriesMarkers.CIRCLE));
        add(chart, "frontier", plan, plan.frontier())
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Color.LIGHT_GRAY)
                .setLineWidth(1);
        mark(chart, "the plan", plan, plan.frontier().subList(0, 1), Marks.RING).setMarkerColor(Picture.INK);
        List<Offer> outside =
                offers.stream().filter(offer -> !offer.outside().isEmpty()).toList();
        if (!outside.isEmpty()) {
            mark(chart, "outside the data", plan, outside, Marks.SQUARE).setMarkerColor(Color.GRAY);
        }
        chart.addAnnotation(new PointLabels(offers.stream()
                .map(offer -> new PointLabels.Label(label(offer), cost(plan, offer), offer.latencyMs(), Picture.INK))
                .toList()));
        return chart;
    }

    private static String label(Offer offer) {
        int tp = offer.candidate().tp();
        return offer.replicas() + (tp > 1 ? " x tp " + tp : offer.replicas() > 1 ? " replicas" : " replica");
    }

    private static double cost(Planned plan, Offer offer) {
        return plan.prices().areKnown() ? plan.prices().perMillionTokens(offer, plan.demand()) : (double) offer.gpus();
    }

    private static XYSeries mark(XYChart chart, String name, Planned plan, List<Offer> offers, Marker marker) {
        XYSeries series = add(chart, name, plan, offers);
        series.setMarker(marker).setLineStyle(SeriesLines.NONE);
        return series;
    }

    private static XYSeries add(XYChart chart, String name, Planned plan, List<Offer> offers) {
        return chart.addSeries(
                name,
                offers.stream().mapToDouble(offer -> cost(plan, offer)).toArray(),
                offers.stream().mapToDouble(Offer::latencyMs).toArray());
    }
}
