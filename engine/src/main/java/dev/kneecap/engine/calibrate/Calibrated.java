package dev.kneecap.engine.calibrate;

import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.engine.spec.CalibrationFile;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.findings.AgreementJson;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.reports.chart.AgreementChart;
import dev.kneecap.reports.console.AgreementText;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.cost.Term;
import dev.kneecap.sim.cost.Terms;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * A calibration, and how well it agrees with the measurements.
 *
 * @param notes what was supposed because nobody said it, and what was left out
 */
public record Calibrated(CalibrationFile file, Agreement agreement, List<String> notes) {
    /** The file that {@code calibration=} reads. */
    public ObjectNode toJson() {
        ObjectNode json = file.toJson();
        notes.forEach(json.putArray("notes")::add);
        return json.set("fit", AgreementJson.of(agreement));
    }

    /** The text that the command prints. */
    public String summary() {
        ServerSpec server = file.server();
        boolean standIn = file.calibration().standIn();
        List<AgreementText.Term> terms = server.terms().values().entrySet().stream()
                .filter(term -> !standIn || term.getKey() != Term.KV_POOL)
                .map(term -> {
                    double unit = CalibrationFile.unit(term.getKey(), server);
                    return new AgreementText.Term(
                            CalibrationFile.key(term.getKey()),
                            term.getValue() * unit,
                            standIn ? Double.NaN : unit * Terms.USUAL.get(term.getKey()));
                })
                .toList();
        return AgreementText.render(file.described().description(), agreement, terms, notes);
    }

    public AtomicFile.Content content(OutputSpec.Kind kind) {
        return kind == OutputSpec.Kind.PLOT
                ? out -> AgreementChart.writePng(agreement, out)
                : OutputFiles.json(toJson());
    }
}
