package dev.kneecap.reports.chart;

import java.awt.Color;
import java.awt.Font;
import java.awt.FontMetrics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.knowm.xchart.internal.chartpart.Annotation;

/** Writes each point's load beside it, since the knob is on neither axis. A label that finds no room is dropped. */
final class PointLabels extends Annotation {
    /** A text and the point, in the chart's units, that it belongs to. */
    record Label(String text, double x, double y, Color colour) {}

    private static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 12);
    private static final int GAP = 10;

    private final List<Label> labels;

    PointLabels(List<Label> labels) {
        super(false);
        this.labels = labels;
    }

    @Override
    public void paint(Graphics2D canvas) {
        canvas.setFont(FONT);
        FontMetrics metrics = canvas.getFontMetrics();
        List<Rectangle> taken = new ArrayList<>();
        labels.forEach(label -> taken.add(new Rectangle(x(label) - GAP / 2, y(label) - GAP / 2, GAP, GAP)));
        for (Label label : labels) {
            int width = metrics.stringWidth(label.text());
            int height = metrics.getAscent();
            // A curve climbs to the right, so there is room above it on the left, and below it on the right.
            Stream.of(
                            new Rectangle(x(label) - width - GAP / 2, y(label) - GAP - height, width, height),
                            new Rectangle(x(label) + GAP, y(label) + GAP / 2, width, height),
                            new Rectangle(x(label) + GAP, y(label) - GAP - height, width, height))
                    .filter(box -> box.x > getXAxisScreenValue(0)
                            && box.getMaxY() < getYAxisScreenValue(0)
                            && taken.stream().noneMatch(box::intersects))
                    .findFirst()
                    .ifPresent(box -> {
                        canvas.setColor(label.colour());
                        canvas.drawString(label.text(), box.x, box.y + height - 1);
                        box.grow(3, 1);
                        taken.add(box);
                    });
        }
    }

    private int x(Label label) {
        return getXAxisScreenValue(label.x());
    }

    private int y(Label label) {
        return getYAxisScreenValue(label.y());
    }
}
