package dev.kneecap.engine.spec;

import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads {@code --constraint}. A constraint's main figure may be a list, with an entry for each point. */
final class ConstraintOptions {
    private static final int DEFAULT_ERROR_SAMPLE = 30;

    private ConstraintOptions() {}

    /** The constraints of the first point, the second and so on; the last entry serves all later points. */
    static List<List<Constraint>> read(List<JsonNode> options) {
        List<List<Constraint>> series = options.stream()
                .map(option -> new Fields(("--constraint " + option.path("kind").asString("")).strip(), option)
                        .read(ConstraintOptions::series))
                .filter(each -> !each.isEmpty())
                .toList();
        int points = series.stream().mapToInt(List::size).max().orElse(1);
        return IntStream.range(0, points)
                .mapToObj(point -> series.stream()
                        .map(each -> each.get(Math.min(point, each.size() - 1)))
                        .toList())
                .toList();
    }

    private static List<Constraint> series(Fields fields) {
        String kind = fields.required("kind", fields::text);
        Stream<? extends Rule> rules = switch (kind) {
            case "max_duration" ->
                fields.numbers("seconds", Range.POSITIVE).stream().map(Rule.MaxDuration::new);
            case "max_requests" ->
                fields.counts("count", Range.REQUESTS).stream().map(Rule.MaxRequests::new);
            case "max_completed" ->
                fields.counts("count", Range.REQUESTS).stream().map(Rule.MaxCompleted::new);
            case "max_errors" -> fields.counts("count", Range.REQUESTS).stream().map(Rule.MaxErrors::new);
            case "max_error_rate" -> {
                int window = fields.count("window", Range.whole(1, 100_000)).orElse(DEFAULT_ERROR_SAMPLE);
                yield fields.numbers("rate", Range.OPEN_FRACTION).stream()
                        .map(rate -> new Rule.MaxErrorRate(rate, window));
            }
            case "max_global_error_rate" -> {
                int minimum = fields.count("minimum", Range.REQUESTS).orElse(DEFAULT_ERROR_SAMPLE);
                yield fields.numbers("rate", Range.OPEN_FRACTION).stream()
                        .map(rate -> new Rule.MaxGlobalErrorRate(rate, minimum));
            }
            case "over_saturation" -> Stream.of(overSaturation(fields)).filter(_ -> fields.flag("enabled", true));
            default ->
                throw fields.fault(
                        "unknown kind '" + kind
                                + "'; use max_duration, max_requests, max_completed, max_errors, max_error_rate, max_global_error_rate or over_saturation");
        };
        Constraint.Scope scope = fields.choice("stopping_scope", Constraint.Scope.CURRENT);
        return rules.map(rule -> new Constraint(rule, scope)).toList();
    }

    private static Rule overSaturation(Fields fields) {
        Rule.OverSaturation defaults = Rule.OverSaturation.DEFAULTS;
        return new Rule.OverSaturation(
                fields.choice("mode", defaults.mode()),
                fields.number("min_seconds", Range.NOT_NEGATIVE).orElse(defaults.minSeconds()),
                fields.number("max_window_seconds", Range.POSITIVE).orElse(defaults.maxWindowSeconds()),
                fields.number("moe_threshold", Range.POSITIVE).orElse(defaults.moeThreshold()),
                fields.number("minimum_ttft", Range.NOT_NEGATIVE).orElse(defaults.minimumTtftSeconds()),
                fields.number("maximum_window_ratio", Range.FRACTION_ABOVE_ZERO).orElse(defaults.maximumWindowRatio()),
                fields.count("minimum_window_size", Range.whole(0, 1_000_000)).orElse(defaults.minimumWindowSize()),
                fields.number("confidence", Range.OPEN_FRACTION).orElse(defaults.confidence()));
    }
}
