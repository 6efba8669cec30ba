package dev.kneecap.formats.run;

import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Ending;
import dev.kneecap.analysis.stop.OverSaturationDetector;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.formats.out.JsonValues;
import java.util.Arrays;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** How a point started and ended, in the keys of GuideLLM's scheduler. */
final class SchedulerJson {
    private SchedulerJson() {}

    static ObjectNode constraints(List<Constraint> constraints) {
        ObjectNode node = JsonValues.object();
        for (Constraint constraint : constraints) {
            node.putObject(constraint.rule().kind())
                    .put("type_", constraint.rule().kind())
                    .set("args", arguments(constraint));
        }
        return node;
    }

    private static ObjectNode arguments(Constraint constraint) {
        ObjectNode args = JsonValues.object()
                .put("kind", constraint.rule().kind())
                .put("stopping_scope", constraint.scope().key());
        return switch (constraint.rule()) {
            case Rule.MaxDuration(double seconds) -> args.put("seconds", seconds);
            case Rule.Deadline(double seconds) -> args.put("seconds", seconds);
            case Rule.MaxRequests(int count) -> args.put("count", count);
            case Rule.MaxCompleted(int count) -> args.put("count", count);
            case Rule.MaxTokens rule -> args.put("count", rule.count());
            case Rule.Settled rule -> args.put("precision", rule.precision()).put("max_requests", rule.maxRequests());
            case Rule.MaxErrors(int count) -> args.put("count", count);
            case Rule.MaxErrorRate(double rate, int window) ->
                args.put("rate", rate).put("window", window);
            case Rule.MaxGlobalErrorRate(double rate, int minimum) ->
                args.put("rate", rate).put("minimum", minimum);
            case Rule.OverSaturation rule -> args.put("mode", rule.mode().key()).put("min_seconds", rule.minSeconds());
        };
    }

    static ObjectNode state(Measurement point, double start) {
        Ending ending = point.ending();
        ObjectNode node = JsonValues.object().put("start_time", start).put("end_time", start + point.seconds());
        node.set("end_queuing_constraints", actions(ending.endedSending(), point));
        node.set("end_processing_constraints", actions(ending.endedPoint(), point));
        node.set("scheduler_constraints", actions(point.plan().constraints(), point));
        if (ending.endedPoint().isEmpty() && point.origin() != Origin.EXACT) {
            for (String key : List.of("end_queuing_constraints", "end_processing_constraints")) {
                node.withObjectProperty(key)
                        .putObject(ending.interrupted() ? "interrupted" : "requests_exhausted")
                        .put("request_queuing", "stop")
                        .put("request_processing", ending.interrupted() ? "stop_all" : "stop_local")
                        .putObject("metadata")
                        .put("num_requests", requests(point))
                        .put("processed_requests", requests(point));
            }
        }
        return node.put("created_requests", requests(point))
                .put("processed_requests", requests(point))
                .put("successful_requests", point.requests(Status.SUCCESSFUL))
                .put("errored_requests", point.requests(Status.ERRORED))
                .put("cancelled_requests", point.requests(Status.INCOMPLETE));
    }

    private static ObjectNode actions(List<Constraint> constraints, Measurement point) {
        ObjectNode node = JsonValues.object();
        for (Constraint constraint : constraints) {
            Rule rule = constraint.rule();
            boolean limit = rule.limitsSize() || rule instanceof Rule.Deadline || rule instanceof Rule.MaxTokens;
            String stop = limit ? "stop_local" : "stop_all";
            ObjectNode metadata = node.putObject(rule.kind())
                    .put("request_queuing", point.ending().causes().anyMatch(constraint::equals) ? "stop" : "continue")
                    .put("request_processing", point.ending().endedPoint().contains(constraint) ? stop : "continue")
                    .put("stopping_scope", constraint.scope().key())
                    .putObject("metadata")
                    .put("processed_requests", requests(point) - point.requests(Status.INCOMPLETE))
                    .put("elapsed_time", point.seconds());
            OverSaturationDetector.State saturation = point.ending().saturation();
            switch (rule) {
                case Rule.MaxRequests(int count) -> metadata.put("max_requests", count);
                case Rule.MaxDuration(double seconds) -> metadata.put("max_duration", seconds);
                case Rule.OverSaturation _ when saturation != null -> metadata.setAll(detector(saturation));
                default -> {}
            }
        }
        return node;
    }

    static ObjectNode detector(OverSaturationDetector.State state) {
        return JsonValues.object()
                .put("is_over_saturated", state.isOverSaturated())
                .set("concurrent_slope", JsonValues.number(state.concurrentSlope()))
                .set("concurrent_slope_moe", JsonValues.number(state.concurrentSlopeMoe()))
                .put("concurrent_n", state.concurrentN())
                .set("ttft_slope", JsonValues.number(state.ttftSlope()))
                .set("ttft_slope_moe", JsonValues.number(state.ttftSlopeMoe()))
                .put("ttft_n", state.ttftN())
                .put("ttft_violations", state.ttftViolations());
    }

    static ObjectNode metrics(Measurement point, double start) {
        ObjectNode node = JsonValues.object()
                .put("start_time", start)
                .put("request_start_time", start)
                .put("measure_start_time", start + point.windowStartSeconds())
                .put("measure_end_time", start + point.windowEndSeconds())
                .put("request_end_time", start + point.seconds())
                .put("end_time", start + point.seconds());
        ObjectNode made = node.putObject("requests_made").put("total", requests(point));
        for (Status status : Status.values()) {
            made.put(status.key(), point.requests(status));
        }
        return node;
    }

    private static int requests(Measurement point) {
        return Arrays.stream(Status.values()).mapToInt(point::requests).sum();
    }
}
