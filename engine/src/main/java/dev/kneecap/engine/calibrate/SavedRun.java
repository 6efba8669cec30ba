package dev.kneecap.engine.calibrate;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.formats.findings.SavedCurves;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.formats.results.ReportDocument;
import dev.kneecap.sim.calibrate.SweepEvidence;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the report of a run says of how it was made; nothing, for any other file.
 *
 * @param options those under {@code spec}
 * @param benchmarks Kneecap's own record of each point
 */
record SavedRun(ObjectNode options, List<JsonNode> benchmarks) {
    /** A longer point has averaged its luck away, and is not worth simulating whole again and again. */
    private static final int MAX_REPLAYED_REQUESTS = 5000;

    private static final SavedRun NONE = new SavedRun(JsonValues.object(), List.of());

    static SavedRun read(Path file) {
        return Optional.of(file)
                .filter(Files::isRegularFile)
                .flatMap(ReportDocument::read)
                .filter(report -> report.at("/config/spec").isObject())
                .map(report -> new SavedRun(
                        new RunOptions().config(report).tree().withObjectProperty("spec"),
                        SavedCurves.isReport(report)
                                ? List.copyOf(report.path("benchmarks").values())
                                : List.of()))
                .orElse(NONE);
    }

    /**
     * Each trial with the plan that gives a simulated server the very arrivals and lengths that the
     * measured one got, and the same window. The luck of a short point then cancels.
     */
    List<SweepEvidence.Run> runs(
            List<Trial> trials, Axis axis, DoubleFunction<PointPlan> planAt, boolean sameRequests) {
        var left = new ArrayList<>(benchmarks);
        var runs = new ArrayList<SweepEvidence.Run>();
        for (Trial trial : trials) {
            PointPlan plan = planAt.apply(trial.load());
            Optional<JsonNode> saved = left.stream()
                    .filter(each -> load(each.at("/config/strategy"), axis) == trial.load())
                    .findFirst();
            saved.ifPresent(left::remove);
            Optional<PointPlan> replay = saved.flatMap(benchmark -> replay(plan, benchmark));
            runs.add(new SweepEvidence.Run(
                    trial.point(), trial.server(), replay.orElse(plan), sameRequests && replay.isPresent()));
        }
        return runs;
    }

    /** The keys of {@code --backend}, if the run was simulated. */
    Optional<ObjectNode> simulatedBackend() {
        // The options of a file that names no backend have the default one, which is simulated.
        boolean simulated = !benchmarks.isEmpty()
                && benchmarks.stream()
                        .allMatch(each ->
                                each.at("/config/backend/kind").asString("").equals("sim"));
        return simulated
                        && options.path("backend") instanceof ObjectNode keys
                        && keys.path("kind").asString("").equals("sim")
                ? Optional.of(keys)
                : Optional.empty();
    }

    /** As a value of {@code --data}: the lengths, and their spread, in the point that served the most requests. */
    Optional<String> measuredLengths() {
        return benchmarks.stream()
                .map(benchmark -> benchmark.path("metrics"))
                .max(Comparator.comparingInt(metrics ->
                        metrics.at("/output_token_count/successful/count").asInt(0)))
                .filter(metrics ->
                        metrics.at("/output_token_count/successful/count").asInt(0) > 0)
                .map(metrics -> spread("prompt", metrics) + "," + spread("output", metrics));
    }

    private static String spread(String part, JsonNode metrics) {
        JsonNode tokens = metrics.at("/" + part + "_token_count/successful");
        long deviation = Math.round(tokens.path("std_dev").asDouble(0));
        return part + "_tokens=" + Math.round(tokens.path("mean").asDouble(0))
                + (deviation > 0 ? "," + part + "_tokens_stdev=" + deviation : "");
    }

    private static double load(JsonNode strategy, Axis axis) {
        String type = strategy.path("type_").asString("");
        if (axis.equals(Axis.RATE)) {
            return strategy.path("rate").asDouble(type.equals("throughput") ? Double.POSITIVE_INFINITY : Double.NaN);
        }
        return axis.equals(Axis.CONCURRENCY) ? strategy.path("streams").asDouble(Double.NaN) : Double.NaN;
    }

    private static Optional<PointPlan> replay(PointPlan usual, JsonNode benchmark) {
        PointPlan plan = usual.withSeed(benchmark.at("/config/seed").asLong(usual.seed()));
        double warmUp = benchmark.path("warmup_duration").asDouble(0);
        double window = benchmark.path("duration").asDouble(0);
        double coolDown = benchmark.path("cooldown_duration").asDouble(0);
        int requests = benchmark.at("/scheduler_state/created_requests").asInt(Integer.MAX_VALUE);
        // A point of so many requests ends when they do, however long that takes another server.
        if (plan.requestLimit() < Integer.MAX_VALUE) {
            return Optional.of(plan);
        }
        if (requests > MAX_REPLAYED_REQUESTS || !(window > 0 && warmUp >= 0 && coolDown >= 0)) {
            return Optional.empty();
        }
        return Optional.of(plan.replacing(List.of(Constraint.of(new Rule.MaxDuration(warmUp + window + coolDown))))
                .with(new Timing(plan.timing().rampUpSeconds(), seconds(warmUp), seconds(coolDown))));
    }

    private static Phase seconds(double amount) {
        return new Phase(0, amount, Phase.Mode.DURATION);
    }
}
