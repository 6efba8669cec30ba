package dev.kneecap.reports.chart;

import java.awt.BasicStroke;
import java.awt.Graphics2D;
import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import java.awt.geom.Rectangle2D;
import org.knowm.xchart.style.markers.Marker;

/** Outline markers, each with a size of its own, so that several can sit on one point and all show. */
final class Marks extends Marker {
    static final Marker RING = new Marks(new Ellipse2D.Double(-9, -9, 18, 18));
    static final Marker SQUARE = new Marks(new Rectangle2D.Double(-6, -6, 12, 12));
    static final Marker DIAMOND = new Marks(AffineTransform.getRotateInstance(Math.PI / 4)
            .createTransformedShape(new Rectangle2D.Double(-6, -6, 12, 12)));
    static final Marker CROSS = new Marks(cross());

    private final Shape outline;

    private Marks(Shape outline) {
        this.outline = outline;
    }

    private static Shape cross() {
        Path2D cross = new Path2D.Double();
        cross.moveTo(-4, -4);
        cross.lineTo(4, 4);
        cross.moveTo(-4, 4);
        cross.lineTo(4, -4);
        return cross;
    }

    @Override
    public void paint(Graphics2D canvas, double x, double y, int sizeOfOtherMarkers) {
        canvas.setStroke(new BasicStroke(1.6f));
        canvas.draw(AffineTransform.getTranslateInstance(x, y).createTransformedShape(outline));
    }
}
