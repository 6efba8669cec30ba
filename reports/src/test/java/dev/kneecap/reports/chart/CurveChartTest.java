package dev.kneecap.reports.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.style.Styler.LegendPosition;

class CurveChartTest {
    private static Findings curve(String latency) {
        Latency held = Latency.parse(latency);
        List<OperatingPoint> points = List.of(
                OperatingPoint.of(1, 100, held, 50),
                OperatingPoint.of(2, 200, held, 60),
                OperatingPoint.of(4, 195, held, 400),
                OperatingPoint.of(8, 195, held, Double.POSITIVE_INFINITY));
        return Findings.of(
                new Curve("same name", Axis.RATE, Origin.EXACT, Origin.EXACT, null, points),
                Latency.DEFAULT,
                List.of(Slo.parse("ttft=100ms")));
    }

    @Test
    void onlyCurvesOnTheSameAxesShareAPanel() {
        assertThat(CurveChart.panels(List.of(curve("ttft_p50"), curve("ttft_mean"), curve("ttft_p50"), curve("e2e"))))
                .map(List::size)
                .containsExactly(2, 1);
    }

    @Test
    void drawsEachCurveInItsOwnColour() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            CurveChart.writePng(List.of(curve("ttft_p50"), curve("ttft_p50")), out);
        } catch (IOException e) {
            assumeTrue(!String.valueOf(e.getCause()).toLowerCase(Locale.ROOT).contains("font"), "no fonts here");
            throw e;
        }
        BufferedImage image = ImageIO.read(new ByteArrayInputStream(out.toByteArray()));
        int[] pixels = image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
        assertThat(IntStream.of(pixels).distinct()).contains(0xFF0072B2, 0xFFD55E00);
    }

    private static XYChart panel(OperatingPoint... points) {
        var curve = new Curve("one", Axis.RATE, Origin.EXACT, Origin.EXACT, null, List.of(points));
        try {
            return Panel.of(List.of(Findings.of(curve, Latency.DEFAULT, List.of())));
        } catch (InternalError | LinkageError e) {
            return abort("no fonts here");
        }
    }

    private static OperatingPoint point(double load, double throughput, double ms) {
        return OperatingPoint.of(load, throughput, Latency.DEFAULT, ms);
    }

    @Test
    void marksNeverLeaveTheirLine() {
        XYChart chart = panel(
                point(1, 100, 50),
                point(2, 200, 60),
                point(4, 300, 9000).with(Caveat.FELL_BEHIND),
                point(8, 299, 20_000).with(Caveat.FELL_BEHIND),
                point(16, 298, 40_000).with(Caveat.FELL_BEHIND));

        assertThat(chart.getSeriesMap()).doesNotContainKey("dominated");
        // The line leaves the chart at 132 ms, under 1% of its way from 200 to 300 tokens a second.
        assertThat(chart.getSeriesMap().get("saturation knee").getXData()[0]).isBetween(200.0, 201.0);
    }

    @Test
    void theLegendCoversNoPoint() {
        assertThat(panel(point(1, 100, 50), point(2, 200, 500)).getStyler().getLegendPosition())
                .isEqualTo(LegendPosition.InsideNW);
        assertThat(panel(point(1, 10, 990), point(2, 10, 10), point(3, 200, 10), point(4, 200, 1000))
                        .getStyler()
                        .getLegendPosition())
                .isEqualTo(LegendPosition.OutsideE);
    }

    @Test
    void writesNothingIfThereIsNothingToDraw() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThatThrownBy(() -> CurveChart.writePng(List.of(curve("e2e")), out))
                .hasMessageContaining("no point has");
        assertThat(out.size()).isZero();
    }
}
