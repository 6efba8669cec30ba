package dev.kneecap.formats.findings;

import static dev.kneecap.formats.out.JsonValues.array;
import static dev.kneecap.formats.out.JsonValues.number;

import dev.kneecap.analysis.curve.Answer;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Segment;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.knee.PowerKnee;
import dev.kneecap.analysis.knee.SaturationKnee;
import dev.kneecap.analysis.knee.SegmentedKnee;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The {@code curves} array of Kneecap's reports. Its keys are a public contract, described in docs/findings.md. */
public final class FindingsJson {
    /** The value of {@code metadata.kneecap_format} in the reports that this version writes. */
    public static final int FORMAT = 1;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private FindingsJson() {}

    /** A whole document: the format number and the curves. */
    public static ObjectNode document(List<Findings> findings) {
        ObjectNode document = NODES.objectNode();
        document.putObject("metadata").put("kneecap_format", FORMAT);
        return document.set("curves", curves(findings));
    }

    public static ArrayNode curves(List<Findings> findings) {
        return array(findings, FindingsJson::curve);
    }

    private static ObjectNode curve(Findings findings) {
        Curve curve = findings.curve();
        ObjectNode node = NODES.objectNode()
                .put("name", curve.name())
                .put("axis", curve.axis().name())
                .put("latency", findings.askedLatency().key())
                .put("latency_statistic", statistic(findings.latency().value()))
                .put("origin", curve.origin().key())
                .put("throughput_origin", curve.throughputOrigin().key())
                .put("arrivals", curve.arrivals())
                .set("slos", array(findings.slos(), FindingsJson::slo))
                .set("points", array(findings.points(), FindingsJson::point));
        put(node, "segments", findings.tradeoff(), tradeoff -> array(tradeoff.segments(), FindingsJson::segment));
        put(node, "peak", findings.peak(), FindingsJson::loadAndThroughput);
        node.put(
                        "found_the_wall",
                        findings.peak().value() == null ? null : findings.wall().found())
                .put("wall_reason", findings.wall().reason())
                .set("plateau", number(findings.wall().plateau()));
        Estimate limit = findings.capacityEstimate();
        put(
                node,
                "capacity",
                findings.capacity(),
                capacity -> capacity(capacity, findings)
                        .set("estimate", number(limit == null ? null : limit.load()))
                        .set("interval", interval(limit == null ? null : limit.interval())));
        put(node, "sustained", findings.sustained(), capacity -> capacity(capacity, findings));
        node.putObject("knees")
                .set("power", power(findings.power()))
                .set("segmented", segmented(findings.segmented()))
                .set("saturation", saturation(findings.saturation()));
        node.putObject("next_loads")
                .set("lower", number(findings.next().lower()))
                .set("higher", number(findings.next().higher()));
        return node;
    }

    private static @Nullable String statistic(@Nullable Latency latency) {
        if (latency == null) {
            return null;
        }
        return latency.statistic() == Latency.Statistic.TYPICAL
                ? "unstated"
                : latency.statistic().key();
    }

    private static ObjectNode slo(Slo slo) {
        return NODES.objectNode().put("latency", slo.latency().key()).set("limit_ms", number(slo.limitMs()));
    }

    private static ObjectNode point(JudgedPoint judged) {
        OperatingPoint point = judged.point();
        Position dominator = judged.dominatedBy();

        return loadAndThroughput(point)
                .set("latency_ms", number(judged.latencyMs()))
                .set("power", number(judged.power()))
                .set("dominated_by", number(dominator == null ? null : dominator.load()))
                .put("verdict", judged.verdict())
                .setAll(figures(point));
    }

    /** What was measured at a point, without what was found about it. */
    static ObjectNode figures(OperatingPoint point) {
        return loadAndThroughput(point)
                .set("caveats", array(new TreeSet<>(point.caveats()), each -> NODES.stringNode(each.key())))
                .set("requests_per_s", number(point.requestsPerSecond()))
                .set("throughput_error", number(point.throughputError()))
                .put("preemptions", point.preemptions())
                .set("latencies_ms", byLatency(point.latenciesMs()))
                .set("latency_errors_ms", byLatency(point.latencyErrorsMs()))
                .set("unsupported", array(new TreeSet<>(point.unsupported()), each -> NODES.stringNode(each.key())));
    }

    private static ObjectNode loadAndThroughput(OperatingPoint point) {
        return NODES.objectNode().set("load", number(point.load())).set("throughput", number(point.throughput()));
    }

    private static ObjectNode segment(Segment segment) {
        return NODES.objectNode()
                .set("from", number(segment.from().load()))
                .set("to", number(segment.to().load()))
                .set("d_throughput", number(segment.throughputGain()))
                .set("d_latency_ms", number(segment.latencyCostMs()))
                .put("free", segment.isFree())
                .set("price", number(segment.price()));
    }

    private static ObjectNode capacity(Capacity capacity, Findings findings) {
        ObjectNode node = NODES.objectNode()
                .set("load", number(capacity.load()))
                .set("throughput", number(capacity.throughput()))
                .set("offered_load", number(capacity.point().load()))
                .set("requests_per_s", number(capacity.point().requestsPerSecond()))
                .set("share_of_peak", number(findings.shareOfPeak(capacity)))
                .put("arrivals", findings.curve().arrivals())
                .put("at_least", capacity.atLeast())
                .put("unsupported", capacity.unsupported());
        return node.set(
                "slos",
                array(
                        capacity.slos(),
                        slo -> slo(slo).set(
                                        "latency_ms",
                                        number(capacity.point().latenciesMs().get(slo.latency())))));
    }

    private static ObjectNode byLatency(Map<Latency, Double> figuresMs) {
        ObjectNode node = NODES.objectNode();
        new TreeMap<>(figuresMs).forEach((latency, ms) -> node.set(latency.key(), number(ms)));
        return node;
    }

    private static JsonNode interval(@Nullable Interval interval) {
        return interval == null
                ? NODES.nullNode()
                : NODES.arrayNode().add(interval.low()).add(interval.high());
    }

    private static ObjectNode power(PowerKnee power) {
        return knee(power.status(), power.knee(), power.reason())
                .put("bracketed", power.bracketed())
                .set("interpolated", number(power.interpolated()))
                .set("interval", interval(power.interval()));
    }

    private static ObjectNode segmented(SegmentedKnee fit) {
        return knee(fit.status(), fit.knee(), fit.reason())
                .set("saturation_load", number(fit.saturationLoad()))
                .set("breakpoint_load", number(fit.breakpointLoad()))
                .set("pre_slope", number(fit.preSlope()))
                .set("tail_slope", number(fit.tailSlope()))
                .set("slope_ratio", number(fit.slopeRatio()))
                .set("fit_improvement", number(fit.fitImprovement()))
                .set("throughput_fraction", number(fit.throughputFraction()));
    }

    private static ObjectNode saturation(SaturationKnee saturation) {

        return knee(saturation.status(), saturation.knee(), saturation.reason())
                .set("interval", interval(saturation.interval()));
    }

    private static ObjectNode knee(KneeStatus status, @Nullable Double knee, String reason) {
        return NODES.objectNode()
                .put("status", status.key())
                .set("knee", number(knee))
                .put("reason", reason);
    }

    /** A missing answer is null, with its reason under a key beside it. */
    private static <T> void put(ObjectNode node, String key, Answer<T> answer, Function<T, JsonNode> toJson) {
        T value = answer.value();
        node.set(key, value == null ? NODES.nullNode() : toJson.apply(value)).put(key + "_reason", answer.reason());
    }
}
