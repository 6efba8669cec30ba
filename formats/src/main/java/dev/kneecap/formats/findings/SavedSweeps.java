package dev.kneecap.formats.findings;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.kernel.Ceilings;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.result.Lengths;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.formats.out.JsonValues;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The members of a saved curve that say what was measured, and list the single runs behind its points. */
public final class SavedSweeps {
    private SavedSweeps() {}

    /** Adds them to an array that {@link FindingsJson#curves} made of the same curves. */
    public static void addTo(JsonNode curves, List<Sweep> sweeps) {
        for (int i = 0; i < sweeps.size(); i++) {
            Sweep sweep = sweeps.get(i);
            ObjectNode curve = (ObjectNode) curves.get(i);
            ObjectNode setup = curve.putObject("setup");
            sweep.setup().server().forEach(setup.putObject("server")::put);
            sweep.setup().workload().forEach(setup.putObject("workload")::put);
            if (sweep.setup().timings() != null) {
                setup.set("timings", json(sweep.setup().timings()));
            }
            curve.put("command", sweep.command()).set("runs", JsonValues.array(sweep.trials(), SavedSweeps::json));
        }
    }

    /** The curves of a whole report, from {@code run} or from {@code analyze}. */
    public static List<Sweep> read(JsonNode report) {
        List<Curve> curves = SavedCurves.ofReport(report);
        return IntStream.range(0, curves.size())
                .mapToObj(i -> BadInputException.at(
                        "curves[" + i + "]",
                        () -> sweep(curves.get(i), report.path("curves").path(i))))
                .toList();
    }

    private static ObjectNode json(TimingNoise noise) {
        Ceilings ceilings = noise.ceilings();
        ObjectNode node = JsonValues.object()
                .put("fingerprint", noise.fingerprint())
                .set("error", JsonValues.number(noise.error()))
                .put("gb_per_s", ceilings == null ? null : ceilings.gbPerS())
                .put("gflop_per_s", ceilings == null ? null : ceilings.gflopPerS());
        if (noise.partner() != null) {
            node.putObject("partner")
                    .put("fingerprint", noise.partner().fingerprint())
                    .set("error", JsonValues.number(noise.partner().error()));
        }
        return node;
    }

    private static @Nullable TimingNoise timings(JsonNode node) {
        if (!node.isObject()) {
            return null;
        }
        Double gbPerS = SavedCurves.optional(node, "gb_per_s");
        Double gflopPerS = SavedCurves.optional(node, "gflop_per_s");
        JsonNode partner = node.path("partner");
        return new TimingNoise(
                node.path("fingerprint").stringValue(""),
                SavedCurves.unbounded(node.path("error"), "error"),
                gbPerS == null || gflopPerS == null ? null : new Ceilings(gbPerS, gflopPerS),
                partner.isObject()
                        ? new TimingNoise.Partner(
                                partner.path("fingerprint").stringValue(""),
                                SavedCurves.unbounded(partner.path("error"), "error"))
                        : null);
    }

    private static ObjectNode json(Trial trial) {
        ObjectNode node = FindingsJson.figures(trial.point())
                .put("input_tokens", trial.lengths().input())
                .put("output_tokens", trial.lengths().output())
                .put("succeeded", trial.succeeded())
                .put("failed", trial.failed())
                .set("running", gauge(trial.server().running()))
                .set("waiting", gauge(trial.server().waiting()))
                .set("kv_usage", gauge(trial.server().kvUsage()));
        trial.errors().forEach(node.putObject("errors")::put);
        return node;
    }

    public static @Nullable JsonNode gauge(ServerStats.@Nullable Gauge gauge) {
        return gauge == null
                ? null
                : JsonValues.object().put("mean", gauge.mean()).put("max", gauge.max());
    }

    private static Sweep sweep(Curve curve, JsonNode node) {
        if (!node.has("runs")) {
            return Sweep.of(curve);
        }
        return new Sweep(
                curve,
                new Setup(
                        texts(node.at("/setup/server")),
                        texts(node.at("/setup/workload")),
                        timings(node.at("/setup/timings"))),
                SavedCurves.list(node.path("runs"), "runs", SavedSweeps::trial),
                node.path("command").stringValue(null),
                SavedCurves.list(
                        node.path("slos"),
                        "slos",
                        slo -> new Slo(
                                Latency.parse(slo.path("latency").stringValue("")),
                                slo.path("limit_ms").doubleValue(0))));
    }

    private static Trial trial(JsonNode node) {
        OperatingPoint point = SavedCurves.point(node);
        Double failed = SavedCurves.optional(node, "failed");
        Map<String, Integer> errors = new LinkedHashMap<>();
        node.path("errors")
                .properties()
                .forEach(error -> errors.put(error.getKey(), error.getValue().intValue(0)));
        return new Trial(
                point,
                new Lengths(
                        SavedCurves.optional(node, "input_tokens"),
                        SavedCurves.optional(node, "output_tokens"),
                        Math.max(0, node.path("succeeded").longValue(0))),
                failed == null ? null : failed.longValue(),
                new ServerStats(
                        readGauge(node.path("running")),
                        readGauge(node.path("waiting")),
                        readGauge(node.path("kv_usage")),
                        point.preemptions(),
                        null,
                        null,
                        null),
                errors);
    }

    private static ServerStats.@Nullable Gauge readGauge(JsonNode node) {
        Double mean = SavedCurves.optional(node, "mean");
        Double max = SavedCurves.optional(node, "max");
        return mean == null || max == null ? null : new ServerStats.Gauge(mean, max);
    }

    private static Map<String, String> texts(JsonNode object) {
        return object.properties().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, each -> each.getValue().stringValue("")));
    }
}
