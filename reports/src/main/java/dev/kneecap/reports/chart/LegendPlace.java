package dev.kneecap.reports.chart;

import java.awt.geom.Line2D;
import java.awt.geom.Rectangle2D;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.Styler.LegendPosition;
import org.knowm.xchart.style.XYStyler;
import org.knowm.xchart.style.lines.SeriesLines;

/** Finds a corner for a legend that no point or line runs through, or else puts it beside the plot. */
final class LegendPlace {
    // As shares of the plot, a little generous: XChart lays the legend out only while it paints.
    private static final double MARGIN = 0.03;
    private static final double ROW_HEIGHT = 0.042;
    private static final double KEY_WIDTH = 0.06;
    private static final double LETTER_WIDTH = 0.008;

    private LegendPlace() {}

    /** For linear axes that run from zero to a maximum that has been set. */
    static LegendPosition clearOf(XYChart chart) {
        List<XYSeries> listed = chart.getSeriesMap().values().stream()
                .filter(XYSeries::isShowInLegend)
                .toList();
        double height = MARGIN + ROW_HEIGHT * listed.size();
        double width = MARGIN
                + KEY_WIDTH
                + LETTER_WIDTH
                        * listed.stream()
                                .mapToInt(series -> series.getLabel().length())
                                .max()
                                .orElse(0);
        Map<LegendPosition, Rectangle2D> corners = new LinkedHashMap<>();
        corners.put(LegendPosition.InsideNW, new Rectangle2D.Double(0, 1 - height, width, height));
        corners.put(LegendPosition.InsideNE, new Rectangle2D.Double(1 - width, 1 - height, width, height));
        corners.put(LegendPosition.InsideSE, new Rectangle2D.Double(1 - width, 0, width, height));
        corners.put(LegendPosition.InsideSW, new Rectangle2D.Double(0, 0, width, height));
        List<Line2D> drawn = chart.getSeriesMap().values().stream()
                .flatMap(series -> lines(series, chart.getStyler()))
                .toList();
        return corners.entrySet().stream()
                .filter(corner -> drawn.stream().noneMatch(corner.getValue()::intersectsLine))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(LegendPosition.OutsideE);
    }

    /** A lone point is a line of no length. A rule across the plot can pass behind the legend and still be read. */
    private static Stream<Line2D> lines(XYSeries series, XYStyler axes) {
        double[] x = DoubleStream.of(series.getXData())
                .map(each -> each / axes.getXAxisMax())
                .toArray();
        double[] y = DoubleStream.of(series.getYData())
                .map(each -> each / axes.getYAxisMax())
                .toArray();
        if (x[0] == 0 && x[x.length - 1] == 1) {
            return Stream.empty();
        }
        int back = SeriesLines.NONE.equals(series.getLineStyle()) ? 0 : 1;
        return IntStream.range(0, x.length).mapToObj(i -> {
            int from = Math.max(0, i - back);
            return new Line2D.Double(x[from], y[from], x[i], y[i]);
        });
    }
}
