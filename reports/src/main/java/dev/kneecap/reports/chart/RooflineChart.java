package dev.kneecap.reports.chart;

import dev.kneecap.analysis.kernel.Ceilings;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.kernel.KernelTiming;
import dev.kneecap.reports.words.Words;
import java.awt.AWTError;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.imageio.ImageIO;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.Marker;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** A PNG of each kernel's arithmetic rate against its operations a byte, under the measured ceilings. */
public final class RooflineChart {
    /** Okabe and Ito's palette: attention, product, layer, and the row kernels together. */
    private static final Map<String, Color> COLOURS = Map.of(
            "attention", new Color(0x0072B2), "product", new Color(0xD55E00), KernelCase.LAYER, new Color(0x009E73));

    private static final Color OTHER = new Color(0xCC79A7);
    private static final double MARGIN = 1.5;

    private RooflineChart() {}

    /** Also throws when there is no font to draw with. */
    public static void writePng(KernelResults results, OutputStream out) throws IOException {
        try {
            ImageIO.write(draw(results), "png", out);
        } catch (RuntimeException | LinkageError | InternalError | AWTError e) {
            throw new IOException("no roofline chart (" + e + "); drawing needs fontconfig and a font", e);
        }
    }

    private static BufferedImage draw(KernelResults results) {
        XYChart chart = new XYChart(1000, 620);
        chart.setTitle("Roofline, measured on " + Words.printable(results.platform()));
        chart.setXAxisTitle("Operations for each byte read");
        chart.setYAxisTitle("GFLOP/s");
        chart.getStyler().setXAxisLogarithmic(true).setYAxisLogarithmic(true);

        // A formatting function would make XChart space the ticks as on a linear axis.
        chart.getStyler().setXAxisDecimalPattern("0.##").setYAxisDecimalPattern("0.##");
        chart.getStyler().setPlotGridLinesColor(new Color(0xE6E6E6)).setPlotGridLinesStroke(new BasicStroke(1));
        chart.getStyler().setChartBackgroundColor(Color.WHITE).setMarkerSize(9);

        List<KernelTiming> rows =
                results.rows().stream().filter(row -> !row.work().isCeiling()).toList();
        DoubleSummaryStatistics span =
                rows.stream().mapToDouble(RooflineChart::intensity).summaryStatistics();
        Map<String, Ceilings> roofs = new LinkedHashMap<>();
        rows.forEach(row -> results.ceilings(row.work())
                .ifPresent(roof -> roofs.put(
                        row.work().onGpu()
                                ? "ceiling"
                                : "ceiling, threads: " + row.work().threads(),
                        roof)));
        roofs.forEach((name, roof) -> addRoof(chart, name, roof, span));
        rows.stream()
                .collect(Collectors.groupingBy(RooflineChart::seriesName, LinkedHashMap::new, Collectors.toList()))
                .forEach((name, points) -> addPoints(chart, name, points));
        return BitmapEncoder.getBufferedImage(chart);
    }

    private static void addRoof(XYChart chart, String name, Ceilings roof, DoubleSummaryStatistics span) {
        double left = Math.min(span.getMin(), roof.ridge()) / MARGIN;
        double right = Math.max(span.getMax(), roof.ridge()) * MARGIN;
        chart.addSeries(name, new double[] {left, roof.ridge(), right}, new double[] {
                    left * roof.gbPerS(), roof.gflopPerS(), roof.gflopPerS()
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
