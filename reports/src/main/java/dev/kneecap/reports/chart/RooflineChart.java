package dev.kneecap.reports.chart;

import dev.kneecap.analysis.kernel.Ceilings;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.reports.words.Words;
import java.awt.Color;
import java.io.IOException;
import java.io.OutputStream;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.Marker;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A PNG of each kernel's arithmetic rate against its operations a byte, under the measured ceilings. */
public final class RooflineChart {
    /** The row kernels share the other colour. */
    private static final Map<String, Color> COLOURS = Map.of(
            "attention",
            Picture.PALETTE.get(0),
            "product",
            Picture.PALETTE.get(1),
            KernelCase.LAYER,
            Picture.PALETTE.get(2));

    private static final Color OTHER = Picture.PALETTE.get(3);

    private RooflineChart() {}

    /** Also throws when there is no font to draw with. */
    public static void writePng(KernelResults results, OutputStream out) throws IOException {
        Picture.writePng(List.of(results), RooflineChart::panel, out);
    }

    private static XYChart panel(KernelResults results) {
        XYChart chart = new XYChart(Picture.WIDTH, Picture.HEIGHT);
        Picture.style(chart.getStyler());
        chart.setTitle("Roofline, measured on " + Words.printable(results.platform()));
        chart.setXAxisTitle("Operations for each byte read");
        chart.setYAxisTitle("GFLOP/s");
        chart.getStyler().setXAxisLogarithmic(true).setYAxisLogarithmic(true);

        // A formatting function would make XChart space the ticks as on a linear axis.
        chart.getStyler().setXAxisDecimalPattern("0.##").setYAxisDecimalPattern("0.##");

        List<KernelTiming> rows =
                results.rows().stream().filter(row -> !row.work().isCeiling()).toList();
        Map<String, Ceilings> roofs = new LinkedHashMap<>();
        rows.forEach(row -> results.ceilings(row.work())
                .ifPresent(roof -> roofs.put(
                        row.work().onGpu()
                                ? "ceiling"
                                : "ceiling, threads: " + row.work().threads(),
                        roof)));
        Decades x = Decades.around(DoubleStream.concat(
                rows.stream().mapToDouble(RooflineChart::intensity),
                roofs.values().stream().mapToDouble(Ceilings::ridge)));
        roofs.forEach((name, roof) -> addRoof(chart, name, roof, x));
        rows.stream()
                .collect(Collectors.groupingBy(RooflineChart::seriesName, LinkedHashMap::new, Collectors.toList()))
                .forEach((name, points) -> addPoints(chart, name, points));
        Decades y = Decades.around(
                chart.getSeriesMap().values().stream().flatMapToDouble(series -> DoubleStream.of(series.getYData())));
        chart.getStyler().setXAxisMin(x.low()).setXAxisMax(x.high()).setXAxisLogarithmicDecadeOnly(x.areSeveral());
        chart.getStyler().setYAxisMin(y.low()).setYAxisMax(y.high()).setYAxisLogarithmicDecadeOnly(y.areSeveral());
        return chart;
    }

    /** XChart labels only the powers of ten, so an axis runs from one to another. A lone decade has room for more. */
    private record Decades(double low, double high) {
        static Decades around(DoubleStream values) {
            DoubleSummaryStatistics logs = values.map(Math::log10).summaryStatistics();
            return new Decades(Math.pow(10, Math.floor(logs.getMin())), Math.pow(10, Math.floor(logs.getMax()) + 1));
        }

        boolean areSeveral() {
            return high > 10 * low;
        }
    }

    private static void addRoof(XYChart chart, String name, Ceilings roof, Decades x) {
        chart.addSeries(name, new double[] {x.low(), roof.ridge(), x.high()}, new double[] {
                    x.low() * roof.gbPerS(), roof.gflopPerS(), roof.gflopPerS()
                })
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Color.DARK_GRAY);
    }

    private static void addPoints(XYChart chart, String name, List<KernelTiming> points) {
        KernelTiming first = points.getFirst();
        Marker marker = first.isOurs()
                ? SeriesMarkers.CIRCLE
                : first.implementation().equals("ggml") ? Marks.SQUARE : Marks.CROSS;
        XYSeries series = chart.addSeries(
                name,
                points.stream().mapToDouble(RooflineChart::intensity).toArray(),
                points.stream().mapToDouble(KernelTiming::gflopPerS).toArray());
        series.setMarker(marker)
                .setMarkerColor(COLOURS.getOrDefault(first.work().kernel(), OTHER))
                .setLineStyle(SeriesLines.NONE);
    }

    private static String seriesName(KernelTiming row) {
        String kernel = COLOURS.containsKey(row.work().kernel()) ? row.work().kernel() : "row kernels";
        return Words.printable(row.isOurs() ? kernel : kernel + ", " + row.implementation());
    }

    private static double intensity(KernelTiming row) {
        return row.flops() / row.bytes();
    }
}
