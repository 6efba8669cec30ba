package dev.kneecap.formats.findings;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the curves back from a report that Kneecap wrote. */
public final class SavedCurves {
    private SavedCurves() {}

    public static boolean isReport(JsonNode document) {
        return document.path("metadata").has("kneecap_format");
    }

    /** The curves of a whole report, from {@code run} or from {@code analyze}. */
    static List<Curve> ofReport(JsonNode report) {
        JsonNode format = report.path("metadata").path("kneecap_format");
        BadInputException.require(format.isNumber(), "this is not a Kneecap report: it has no metadata.kneecap_format");
        BadInputException.require(
                format.doubleValue() <= FindingsJson.FORMAT,
                "the report is in format " + format + ", and this Kneecap reads up to format " + FindingsJson.FORMAT
                        + "; use a newer Kneecap");
        return read(report.path("curves"));
    }

    static List<Curve> read(JsonNode curves) {
        return list(curves, "curves", SavedCurves::curve);
    }

    private static Curve curve(JsonNode node) {
        return new Curve(
                text(node.path("name"), "name"),
                new Axis(text(node.path("axis"), "axis")),
                origin(node, "origin"),
                origin(node, "throughput_origin"),
                node.hasNonNull("arrivals") ? text(node.path("arrivals"), "arrivals") : null,
                list(node.path("points"), "points", SavedCurves::point));
    }

    private static Origin origin(JsonNode curve, String key) {
        return Keyed.parse(Origin.class, text(curve.path(key), key), key);
    }

    private static Map<Latency, Double> byLatency(JsonNode figuresMs) {
        Map<Latency, Double> latencies = new HashMap<>();
        figuresMs.properties().stream()
                .filter(entry -> !entry.getValue().isNull())
                .forEach(entry ->
                        latencies.put(Latency.parse(entry.getKey()), unbounded(entry.getValue(), entry.getKey())));
        return latencies;
    }

    static OperatingPoint point(JsonNode node) {
        Double preemptions = optional(node, "preemptions");
        return new OperatingPoint(
                unbounded(node.path("load"), "load"),
                optional(node, "throughput"),
                optional(node, "requests_per_s"),
                byLatency(node.path("latencies_ms")),
                Set.copyOf(list(node.path("unsupported"), "unsupported", key -> Latency.parse(text(key, "a latency")))),
                Set.copyOf(list(
                        node.path("caveats"),
                        "caveats",
                        key -> Keyed.parse(Caveat.class, text(key, "a caveat"), "caveat"))),
                optional(node, "throughput_error"),
                preemptions == null ? null : preemptions.longValue(),
                byLatency(node.path("latency_errors_ms")));
    }

    static <T> List<T> list(JsonNode array, String key, Function<JsonNode, T> reader) {
        BadInputException.require(array.isArray(), key + " must be a list");
        List<T> items = new ArrayList<>();
        for (JsonNode item : array) {
            try {
                items.add(reader.apply(item));
            } catch (BadInputException e) {
                throw e.at(key + "[" + items.size() + "]");
            }
        }
        return items;
    }

    private static String text(JsonNode node, String what) {
        BadInputException.require(node.isString(), what + " must be text");
        return node.stringValue();
    }

    /** A number that may be infinite. */
    static double unbounded(JsonNode node, String key) {
        return node.stringValue("").equals("Infinity") ? Double.POSITIVE_INFINITY : number(node, key);
    }

    static @Nullable Double optional(JsonNode point, String key) {
        return point.hasNonNull(key) ? number(point.path(key), key) : null;
    }

    private static double number(JsonNode node, String key) {
        double value = node.doubleValue(Double.NaN);
        BadInputException.require(Double.isFinite(value) && value >= 0, key + " must be a number, zero or more");
        return value;
    }
}
