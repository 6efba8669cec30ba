package dev.kneecap.reports.chart;

import dev.kneecap.analysis.curve.Tradeoff;
import dev.kneecap.analysis.findings.Findings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A PNG of achieved throughput against latency. Curves share a panel only if they share their axes. */
public final class CurveChart {

    /** Bounds the image at about 150 MB in memory. */
    private static final int MAX_PANELS = 60;

    private CurveChart() {}

    /**
     * Draws the curves.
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
        Picture.writePng(panels, Panel::of, out);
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
}
