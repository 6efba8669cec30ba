package dev.kneecap.reports.chart;

import java.awt.AWTError;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.knowm.xchart.internal.chartpart.Chart;
import org.knowm.xchart.style.AxesChartStyler;

/** What every PNG shares: the colours, the style, and a grid of panels. */
final class Picture {
    /** Okabe and Ito's palette, which people with any common colour blindness can tell apart. */
    static final List<Color> PALETTE = IntStream.of(0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9)
            .mapToObj(Color::new)
            .toList();

    static final Color INK = new Color(0x222222);
    static final int WIDTH = 1000;
    static final int HEIGHT = 620;

    private Picture() {}

    /**
     * Draws the whole picture before it writes the first byte. The panels are made here, as that takes a font too.
     *
     * @throws IOException also when there is no font to draw with
     */
    static <T> void writePng(List<T> items, Function<T, Chart<?, ?>> panel, OutputStream out) throws IOException {
        int columns = (int) Math.sqrt(items.size());
        var image = new BufferedImage(
                columns * WIDTH, Math.ceilDiv(items.size(), columns) * HEIGHT, BufferedImage.TYPE_INT_RGB);
        try {
            Graphics2D canvas = image.createGraphics();
            canvas.setColor(Color.WHITE);
            canvas.fillRect(0, 0, image.getWidth(), image.getHeight());
            for (int i = 0; i < items.size(); i++) {
                Graphics2D cell = (Graphics2D) canvas.create(i % columns * WIDTH, i / columns * HEIGHT, WIDTH, HEIGHT);
                panel.apply(items.get(i)).paint(cell, WIDTH, HEIGHT);
                cell.dispose();
            }
            canvas.dispose();
        } catch (RuntimeException | LinkageError | InternalError | AWTError e) {
            // Which of these the JDK throws depends on which library or font is missing.
            throw new IOException(
                    "the chart could not be drawn (" + e + "); Java needs fontconfig and a font, such as DejaVu", e);
        }
        ImageIO.write(image, "png", out);
    }

    static void style(AxesChartStyler styler) {
        var text = new Font(Font.SANS_SERIF, Font.PLAIN, 13);
        styler.setAxisTickLabelsFont(text).setAxisTitleFont(text.deriveFont(14f));
        styler.setPlotGridLinesColor(new Color(0xE6E6E6)).setPlotGridLinesStroke(new BasicStroke(1));
        styler.setChartBackgroundColor(Color.WHITE).setChartFontColor(INK).setChartPadding(14);
        styler.setChartTitleFont(text.deriveFont(Font.BOLD, 15f))
                .setPlotContentSize(0.96)
                .setMarkerSize(8);
        styler.setLegendFont(text)
                .setLegendBorderColor(Color.LIGHT_GRAY)
                .setLegendBackgroundColor(new Color(255, 255, 255, 200));
        styler.setSeriesColors(PALETTE.toArray(Color[]::new));
    }
}
