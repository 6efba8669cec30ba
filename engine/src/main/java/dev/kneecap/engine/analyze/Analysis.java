package dev.kneecap.engine.analyze;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.findings.FindingsCsv;
import dev.kneecap.formats.findings.FindingsJson;
import dev.kneecap.formats.findings.SavedSweeps;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.reports.chart.CurveChart;
import dev.kneecap.reports.html.HtmlReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What {@code analyze} found: the findings of each sweep, in the same order. */
public record Analysis(Results results, List<Findings> findings) {

    public static Analysis of(CurveSource source, Latency latency, List<Slo> slos) {
        Results results = source.results();
        return new Analysis(results, CurveSource.analyze(results.sweeps(), latency, slos));
    }

    /** What a file of this kind holds; {@code command} is the command line that made the analysis. */
    public AtomicFile.Content content(OutputSpec.Kind kind, String command) {
        return switch (kind) {
            case JSON, SUMMARY_JSON, DUAL_JSON -> OutputFiles.json(toJson());
            case YAML -> out -> YAMLMapper.shared().writeValue(out, toJson());
            case CSV -> out -> FindingsCsv.write(findings, out);
            case PLOT -> out -> CurveChart.writePng(findings, out);
            case HTML -> out -> page(command).write(out);
            case CONSOLE -> throw new IllegalArgumentException("the console is not a file");
        };
    }

    public HtmlReport page(String command) {
        List<Sweep> sweeps = results.sweeps();
        Map<String, String> notes = new LinkedHashMap<>();
        results.notes().forEach(note -> notes.put("Note " + (notes.size() + 1), note));
        String title = sweeps.size() == 1
                ? sweeps.getFirst()
                        .setup()
                        .server()
                        .getOrDefault("model", sweeps.getFirst().name())
                : sweeps.size() + " sweeps";
        return new HtmlReport(title, sweeps, findings, notes, null, command);
    }

    /** A document that {@code analyze} and {@code compare} can read again. */
    public ObjectNode toJson() {
        ObjectNode document = FindingsJson.document(findings);
        SavedSweeps.addTo(document.path("curves"), results.sweeps());
        return document.set("notes", JsonValues.array(results.notes(), document::stringNode));
    }
}
