package dev.kneecap.engine.reference;

import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.formats.findings.FindingsCsv;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.reports.chart.CurveChart;
import java.util.List;

/** A picture and the data behind it. */
public record Figure(AtomicFile.Content csv, AtomicFile.Content png) {
    static Figure ofCurves(Findings... curves) {
        return new Figure(
                out -> FindingsCsv.write(List.of(curves), out), out -> CurveChart.writePng(List.of(curves), out));
    }
}
