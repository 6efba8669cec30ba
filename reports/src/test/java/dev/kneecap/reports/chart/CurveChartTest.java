package dev.kneecap.reports.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.analysis.curve.Axis;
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

    @Test
    void writesNothingIfThereIsNothingToDraw() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertThatThrownBy(() -> CurveChart.writePng(List.of(curve("e2e")), out))
                .hasMessageContaining("no point has");
        assertThat(out.size()).isZero();
    }
}
