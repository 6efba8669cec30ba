package dev.kneecap.reports.chart;

import dev.kneecap.analysis.curve.Tradeoff;
import dev.kneecap.analysis.findings.Findings;
import java.awt.AWTError;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.imageio.ImageIO;

/** A PNG of achieved throughput against latency. Curves share a panel only if they share their axes. */
public final class CurveChart {
    private static final int PANEL_WIDTH = 1000;
    private static final int PANEL_HEIGHT = 620;

    /** Bounds the image at about 150 MB in memory. */
    private static final int MAX_PANELS = 60;

    private CurveChart() {}

    /**
     * Draws the whole picture before it writes the first byte.
     *
     * @throws IOException also when there is nothing to draw, too much, or no font to draw with
     */
    public static void writePng(List<Findings> findings, OutputStream out) throws IOException {
        List<List<Findings>> panels = panels(findings);
        if (panels.isEmpty()) {
            throw new IOException("no point has both a throughput and the latency to draw");
        }
        if (panels.size() > MAX_PANELS) {
            throw new IOException(findings.size() + " curves are too many for one picture; pick some with --sweep");
        }
        BufferedImage image;
        try {
            image = draw(panels);
        } catch (RuntimeException | LinkageError | InternalError | AWTError e) {
            // Which of these the JDK throws depends on which library or font is missing.
            throw new IOException(
                    "the chart could not be drawn (" + e + "); Java needs fontconfig and a font, such as DejaVu", e);
        }
        ImageIO.write(image, "png", out);
    }

    static List<List<Findings>> panels(List<Findings> all) {
        List<List<Findings>> panels = new ArrayList<>();
        for (Findings findings : all) {
            if (findings.placedPoints().isEmpty()) {
                continue;
            }
            panels.stream()
                    .filter(panel -> panel.size() < Panel.MAX_CURVES
                            && tradeoff(panel.getFirst()).hasSameAxesAs(tradeoff(findings)))
                    .findFirst()
                    .ifPresentOrElse(
                            panel -> panel.add(findings), () -> panels.add(new ArrayList<>(List.of(findings))));
        }
        return panels;
    }

    private static Tradeoff tradeoff(Findings findings) {
        return Objects.requireNonNull(findings.tradeoff().value());
    }

    private static BufferedImage draw(List<List<Findings>> panels) {
        int columns = (int) Math.sqrt(panels.size());
        int rows = Math.ceilDiv(panels.size(), columns);
        BufferedImage image = new BufferedImage(columns * PANEL_WIDTH, rows * PANEL_HEIGHT, BufferedImage.TYPE_INT_RGB);
        Graphics2D canvas = image.createGraphics();
        canvas.setColor(Color.WHITE);
        canvas.fillRect(0, 0, image.getWidth(), image.getHeight());
        for (int i = 0; i < panels.size(); i++) {
            Graphics2D cell = (Graphics2D)
                    canvas.create(i % columns * PANEL_WIDTH, i / columns * PANEL_HEIGHT, PANEL_WIDTH, PANEL_HEIGHT);
            Panel.paint(panels.get(i), cell, PANEL_WIDTH, PANEL_HEIGHT);
            cell.dispose();
        }
        canvas.dispose();
        return image;
    }
}
