package dev.kneecap.formats.run;

import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.analysis.search.Conclusion;
import dev.kneecap.analysis.search.Halt;
import dev.kneecap.analysis.search.auto.AutoResult;
import dev.kneecap.analysis.search.knee.KneeConclusion;
import dev.kneecap.analysis.search.ramp.RampResult;
import dev.kneecap.formats.findings.FindingsJson;
import dev.kneecap.formats.findings.SavedSweeps;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A run, finished or not, as its files show it.
 *
 * @param config the run's options, without secrets
 * @param model the model that was measured, where there is one
 * @param timings for a simulation whose steps take the times of measured kernels
 * @param finished false while more points may follow
 */
public record RunReport(
        ObjectNode config,
        @Nullable String model,
        @Nullable TimingNoise timings,
        List<Measurement> measurements,
        List<Findings> findings,
        @Nullable Conclusion conclusion,
        @Nullable Halt halt,
        boolean finished) {

    private static final int GUIDELLM_FORMAT = 2;

    /** With each point's sampled requests, or with only the first few that failed or were cut off. */
    public ObjectNode toJson(boolean withRequests) {
        ObjectNode report = JsonValues.object();
        report.putObject("metadata")
                .put("version", GUIDELLM_FORMAT)
                .put("kneecap_format", FindingsJson.FORMAT)
                .put("status", status())
                .put("status_reason", halt == null ? null : halt.message());
        report.set("config", config);
        var benchmark = new BenchmarkJson(this, withRequests);
        report.set("benchmarks", JsonValues.array(measurements, benchmark::of));
        ArrayNode conclusions = report.putArray("conclusions");
        switch (conclusion) {
            case KneeConclusion knee -> conclusions.add(KneeJson.of(knee));
            case RampResult ramp ->
                conclusions.add(JsonValues.object().put("kind", "auto_tune").setAll(RampJson.of(ramp)));
            case AutoResult auto ->
                conclusions
                        .addObject()
                        .put("kind", "auto")
                        .put("stop_reason", auto.stop().key())
                        .put("precision", auto.settings().precision())
                        .put("points", auto.points().size())
                        .set("goodput", MetricsJson.goodput(auto.goodput().orElse(null)));
            case null, default -> {}
        }
        report.set("curves", FindingsJson.curves(findings));
        SavedSweeps.addTo(report.path("curves"), sweeps());
        return report;
    }

    /** The curve of each of the findings, with the runs behind it. */
    public List<Sweep> sweeps() {
        return findings.stream().map(this::sweep).toList();
    }

    private Sweep sweep(Findings found) {
        List<Measurement> points = measurements.stream()
                .filter(point -> point.isUsable()
                        && Curves.name(point).equals(found.curve().name()))
                .toList();
        return new Sweep(
                found.curve(),
                RunSetup.of(config, model, timings, points.getFirst().plan()),
                points.stream().map(Trial::of).toList(),
                RunSetup.command(config),
                found.slos());
    }

    private String status() {
        if (!finished) {
            return "running";
        }
        return halt == null ? "complete" : halt.cause().key();
    }
}
