package dev.kneecap.formats.run;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.search.ramp.AutoTune;
import dev.kneecap.analysis.search.ramp.RampResult;
import dev.kneecap.analysis.search.ramp.Rung;
import dev.kneecap.formats.out.JsonValues;
import tools.jackson.databind.node.ObjectNode;

/** Benchmark Runner's ramp file, with the answer added. */
public final class RampJson {
    private RampJson() {}

    public static ObjectNode of(RampResult ramp) {
        AutoTune settings = ramp.settings();
        RampResult.Probe probe = ramp.probe();
        Rung answer = ramp.answer();
        boolean forSlos = !settings.slos().isEmpty();
        ObjectNode node = JsonValues.object()
                .put("version", 1)
                .put("bracket_reason", ramp.bracketReason().key())
                .put("stop_reason", ramp.stopReason().key())
                .put("target", forSlos ? "sla" : "saturation")
                .put("axis", settings.knob().axis().name())
                .put(
                        "stopped_at",
                        ramp.rungs().stream()
                                .map(Rung::load)
                                .max(Double::compare)
                                .orElse(null))
                .put("lower_bound", settings.lowerBound())
                .put("upper_bound", settings.upperBound())
                .put("points_measured", ramp.pointsMeasured())
                .put("max_points", settings.maxPoints())
                .put("elapsed_seconds", ramp.elapsedSeconds())
                .set("max_total_seconds", JsonValues.number(ramp.maxSeconds()));
        return node.set(
                        "sla_bracket",
                        forSlos ? node.arrayNode().add(ramp.lastPass()).add(ramp.firstFail()) : null)
                .put("probe_ceiling", probe == null ? null : Double.valueOf(probe.ceiling()))
                .put("probe_relaxed", probe == null ? null : Integer.valueOf(probe.relaxed()))
                .put("probe_bound", probe == null ? null : Double.valueOf(probe.bound()))
                .set("answer", answer == null ? null : answer(answer))
                .put("saturated_at_lower_bound", ramp.saturatedAtLowerBound())
                .put(
                        "sustained_rate",
                        ramp.saturatedAtLowerBound()
                                ? Double.valueOf(ramp.rungs().getFirst().servedRate())
                                : null);
    }

    private static ObjectNode answer(Rung rung) {
        return JsonValues.object()
                .put("load", rung.load())
                .put("output_tokens_per_second", rung.throughput())
                .put("requests_per_second", rung.servedRate())
                .put("sustained", rung.isSustained())
                .put(
                        "arrivals",
                        rung.measurement().plan().load() instanceof Load.Rate rate
                                ? rate.arrivals().key()
                                : null)
                .put("origin", rung.measurement().origin().key());
    }
}
