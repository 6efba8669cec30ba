package dev.kneecap.engine.analyze;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.formats.findings.FindingsJson;
import dev.kneecap.formats.findings.SavedSweeps;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** What {@code analyze} found: the findings of each sweep, in the same order. */
public record Analysis(Results results, List<Findings> findings) {

    public static Analysis of(CurveSource source, Latency latency, List<Slo> slos) {
        Results results = source.results();
        return new Analysis(results, CurveSource.analyze(results.sweeps(), latency, slos));
    }

    /** A document that {@code analyze} and {@code compare} can read again. */
    public ObjectNode toJson() {
        ObjectNode document = FindingsJson.document(findings);
        SavedSweeps.addTo(document.path("curves"), results.sweeps());
        return document.set("notes", JsonValues.array(results.notes(), document::stringNode));
    }
}
