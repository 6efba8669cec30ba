package dev.kneecap.formats.run;

import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.Evidence;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.formats.findings.SavedSweeps;
import dev.kneecap.formats.out.JsonValues;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeSet;
import java.util.UUID;
import tools.jackson.databind.node.ObjectNode;

/** One entry of a report's {@code benchmarks}. */
final class BenchmarkJson {

    private final RunReport run;
    private final boolean withRequests;

    BenchmarkJson(RunReport run, boolean withRequests) {
        this.run = run;
        this.withRequests = withRequests;
    }

    ObjectNode of(Measurement point) {
        double start =
                (double) Duration.between(Instant.EPOCH, point.startedAt()).toNanos() / 1e9;
        ObjectNode node = JsonValues.object()
                .put("type_", "generative_benchmark")
                .put("origin", point.origin().key());
        node.set("config", config(point));
        node.set("scheduler_state", SchedulerJson.state(point, start));
        node.set("scheduler_metrics", SchedulerJson.metrics(point, start));
        node.set("metrics", MetricsJson.of(point.metrics()));
        node.set("server", server(point.server()));
        node.set("caveats", JsonValues.array(new TreeSet<>(point.caveats()), caveat -> node.stringNode(caveat.key())));
        point.errorCounts().forEach(node.putObject("error_counts")::put);
        for (Status status : Status.values()) {
            List<RequestRecord> samples = point.samples().stream()
                    .filter(request -> request.reply().status() == status)
                    .limit(withRequests ? point.plan().sampleSize() : Evidence.MIN_FAULTS_KEPT)
                    .toList();
            if (withRequests || (status != Status.SUCCESSFUL && !samples.isEmpty())) {
                node.withObjectProperty(withRequests ? "requests" : "requests_truncated")
                        .set(status.key(), JsonValues.array(samples, request -> RequestJson.of(request, start)));
            }
        }
        return node.put("start_time", start + point.windowStartSeconds())
                .put("end_time", start + point.windowEndSeconds())
                .put("duration", point.windowEndSeconds() - point.windowStartSeconds())
                .put("warmup_duration", point.windowStartSeconds())
                .put("cooldown_duration", point.seconds() - point.windowEndSeconds());
    }

    /** The ids are made from the options and the start, so that a simulated report is the same every time. */
    private ObjectNode config(Measurement point) {
        PointPlan plan = point.plan();
        String runName = run.config().at("/spec/backend") + "" + run.config().at("/spec/profile")
                + run.measurements().getFirst().startedAt();
        ObjectNode config = JsonValues.object()
                .put("id_", uuid(runName + plan.index()))
                .put("run_id", uuid(runName))
                .put("run_index", plan.index())
                .put("seed", plan.seed())
                .put("sample_size", plan.sampleSize());
        config.set(
                "strategy",
                strategy(plan.load()).put("rampup_duration", plan.timing().rampUpSeconds()));
        config.set("constraints", SchedulerJson.constraints(plan.constraints()));
        config.set("warmup", phase(plan.timing().warmUp()))
                .set("cooldown", phase(plan.timing().coolDown()));
        config.set("profile", run.config().at("/spec").get("profile"));
        ObjectNode backend =
                config.putObject("backend").setAll((ObjectNode) run.config().at("/spec/backend"));
        if (run.model() != null) {
            backend.put("model", run.model());
        }
        if (plan.setting() != null) {
            backend.put(plan.setting().name(), plan.setting().value());
        }
        return config;
    }

    private static String uuid(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)).toString();
    }

    private static ObjectNode strategy(Load load) {
        ObjectNode node = JsonValues.object();
        switch (load) {
            case Load.Synchronous _ -> node.put("type_", "synchronous");
            case Load.Concurrent(int streams) -> node.put("type_", "concurrent").put("streams", streams);
            case Load.Throughput _ -> node.put("type_", "throughput");
            case Load.Rate rate ->
                node.put("type_", rate.arrivals().equals(Arrivals.CONSTANT) ? "constant" : "poisson")
                        .put("rate", rate.requestsPerSecond())
                        .put("arrivals", rate.arrivals().key());
            case Load.Replay replay -> node.put("type_", "trace").put("time_scale", replay.timeScale());
            case Load.Burst(int requests) -> node.put("type_", "burst").put("requests", requests);
        }
        return node.put("worker_count", 1)
                .put(
                        "max_concurrency",
                        load.maxConcurrency() == Load.NO_CAP ? null : Integer.valueOf(load.maxConcurrency()));
    }

    private static ObjectNode phase(Phase phase) {
        return JsonValues.object()
                .put("percent", phase.fraction() > 0 ? Double.valueOf(phase.fraction()) : null)
                .put("value", phase.amount() > 0 ? Double.valueOf(phase.amount()) : null)
                .put("mode", phase.mode().key());
    }

    private static ObjectNode server(ServerStats stats) {
        return JsonValues.object()
                .put("preemptions", stats.preemptions())
                .put("recomputed_tokens", stats.recomputedTokens())
                .put("cached_tokens", stats.cachedTokens())
                .put("prompt_tokens", stats.promptTokens())
                .put("generated_tokens", stats.generatedTokens())
                .set("running", SavedSweeps.gauge(stats.running()))
                .set("waiting", SavedSweeps.gauge(stats.waiting()))
                .set("kv_usage", SavedSweeps.gauge(stats.kvUsage()));
    }
}
