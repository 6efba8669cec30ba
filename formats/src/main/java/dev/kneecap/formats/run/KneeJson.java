package dev.kneecap.formats.run;

import dev.kneecap.analysis.knee.SegmentedKnee;
import dev.kneecap.analysis.search.knee.AdaptivePlan;
import dev.kneecap.analysis.search.knee.Assessment;
import dev.kneecap.analysis.search.knee.KneeAnalysis;
import dev.kneecap.analysis.search.knee.KneeConclusion;
import dev.kneecap.analysis.search.knee.SaturationBoundary;
import dev.kneecap.formats.out.JsonValues;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The {@code knee_detection} entry of a report's {@code conclusions}. */
final class KneeJson {
    private KneeJson() {}

    static ObjectNode of(KneeConclusion conclusion) {
        return JsonValues.object()
                .put("kind", "knee_detection")
                .set("initial", analysis(conclusion.initial()))
                .set("adaptive_plan", plan(conclusion.adaptivePlan()))
                .set("final", analysis(conclusion.combined()));
    }

    private static ObjectNode analysis(KneeAnalysis analysis) {
        ObjectNode node = JsonValues.object();
        SegmentedKnee fit = analysis.throughput();
        node.putObject("throughput")
                .put("status", fit.status().key())
                .put("reason", fit.reason())
                .put("knee", fit.knee())
                .put("saturation_concurrency", fit.saturationLoad())
                .put("breakpoint_concurrency", fit.breakpointLoad())
                .put("pre_slope", fit.preSlope())
                .put("tail_slope", fit.tailSlope())
                .put("slope_ratio", fit.slopeRatio())
                .put("fit_improvement", fit.fitImprovement())
                .put("throughput_fraction", fit.throughputFraction());
        SaturationBoundary boundary = analysis.saturation();
        node.putObject("saturation")
                .put("status", boundary.status().key())
                .put("reason", boundary.status().reason())
                .set(
                        "points",
                        JsonValues.array(
                                boundary.points(),
                                point -> SchedulerJson.detector(point.state()).put("concurrency", point.concurrency())))
                .put("previous_safe_concurrency", boundary.lastSafe())
                .put("first_oversaturated_concurrency", boundary.firstSaturated());
        Assessment assessment = analysis.assessment();
        node.putObject("assessment")
                .put("status", assessment.status().key())
                .put("reason", assessment.status().reason())
                .put("selection_center", assessment.knee())
                .put("refinement_lower", assessment.lower())
                .put("refinement_upper", assessment.upper());
        return node;
    }

    private static ObjectNode plan(AdaptivePlan plan) {
        ObjectNode node = JsonValues.object();
        Function<List<Integer>, ArrayNode> list = streams -> JsonValues.array(streams, node::numberNode);
        return node.put("status", plan.isReady() ? "ready" : "skipped")
                .put("reason", plan.reason())
                .set("concurrencies", list.apply(plan.concurrencies()))
                .put("selection_center", plan.centre())
                .put("anchor", plan.anchor())
                .put("step", plan.step())
                .set("candidate_concurrencies", list.apply(plan.candidates()))
                .set("excluded_concurrencies", list.apply(plan.excluded()));
    }
}
