package dev.kneecap.reports.chart;

import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.knee.SaturationKnee;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Where to draw the knees that lie between measured points. Each list holds one place, or none. */
public final class KneePlaces {
    private KneePlaces() {}

    public static List<Position> saturation(Findings findings) {
        return onTheLine(findings, Position::throughput, saturatedThroughput(findings));
    }

    public static List<Position> segmented(Findings findings) {
        return onTheLine(findings, Position::load, findings.segmented().knee());
    }

    /** A knee above the top of a chart is drawn where its line first crosses that top, if it does. */
    static List<Position> inView(Findings findings, Position knee, double topMs) {
        return knee.latencyMs() <= topMs ? List.of(knee) : onTheLine(findings, Position::latencyMs, topMs);
    }

    private static @Nullable Double saturatedThroughput(Findings findings) {
        Double plateau = findings.wall().plateau();
        return plateau == null || findings.saturation().status() != KneeStatus.OK
                ? null
                : SaturationKnee.SHARE_OF_PLATEAU * plateau;
    }

    /** Where the line through the points first reaches a value of one of their figures. */
    private static List<Position> onTheLine(
            Findings findings, ToDoubleFunction<Position> figure, @Nullable Double value) {
        List<Position> line =
                findings.placedPoints().stream().map(JudgedPoint::placed).toList();
        for (int i = 1; value != null && i < line.size(); i++) {
            Position from = line.get(i - 1);
            Position to = line.get(i);
            double share =
                    (value - figure.applyAsDouble(from)) / (figure.applyAsDouble(to) - figure.applyAsDouble(from));
            if (share > 0 && share <= 1) {
                return List.of(new Position(
                        to.point(),
                        from.throughput() + share * (to.throughput() - from.throughput()),
                        from.latencyMs() + share * (to.latencyMs() - from.latencyMs())));
            }
        }
        return List.of();
    }
}
