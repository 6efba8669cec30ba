package dev.kneecap.formats.tools;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** inference-perf's {@code stage_N_lifecycle_metrics.json}. Its times are seconds. */
public final class InferencePerf {
    /** A mean of ratios differs from the ratio of means, but by less than this. */
    private static final double SAME_MEAN = 1.25;

    /** A mean delay below this is a timer's, not a queue's. */
    private static final double LEAST_WAIT_SECONDS = 0.05;

    /** With this share of its requests short of their first token, a server has a queue of its own. */
    private static final double QUEUED_SHARE = 0.25;

    private InferencePerf() {}

    /** The summary of all stages names no load, and is not one. */
    public static boolean recognises(JsonNode stage) {
        return stage.path("load_summary").has("requested_rate") && stage.has("successes");
    }

    public static ToolRun read(JsonNode stage, Consumer<String> notes) {
        var run = new RunBuilder("inference-perf", notes);
        JsonNode load = stage.path("load_summary");
        Double concurrency = Values.number(load, "concurrency");
        if (concurrency != null) {
            run.load(Axis.CONCURRENCY, concurrency);
        } else {
            run.rate(Values.required(load, "requested_rate"), null, null);
        }
        JsonNode successes = stage.path("successes");
        JsonNode latency = successes.path("latency");
        run.requests(Values.required(successes, "count"), Values.number(stage.path("failures"), "count"));
        run.throughput(
                Values.number(successes.path("throughput"), "output_tokens_per_sec"),
                Values.number(successes.path("throughput"), "requests_per_sec"));
        run.lengths(
                Values.number(Values.first(successes, "/prompt_len", "/prompt_tokens"), "mean"),
                Values.number(successes.path("output_len"), "mean"));
        run.latencies(Metric.TTFT, latency.path("time_to_first_token"), 1000);
        run.latencies(Metric.E2E, latency.path("request_latency"), 1000);

        Double impliedMs = run.impliedTpotMs();
        if (impliedMs != null
                && impliedMs > SAME_MEAN * 1000 * Values.orZero(latency.path("time_per_output_token"), "mean")) {
            notes.accept(
                    "its time_per_output_token counts events of the stream, not tokens; the mean TPOT is worked out"
                            + " from the means of latency, TTFT and reply length");
            run.latency(Metric.TPOT, Latency.Statistic.MEAN, impliedMs, 1);
        } else {
            run.latencies(Metric.TPOT, latency.path("time_per_output_token"), 1000);
        }
        JsonNode ttft = latency.path("time_to_first_token");
        double waited = Values.orZero(load.path("schedule_delay"), "mean");
        if (concurrency == null && waited > Math.max(LEAST_WAIT_SECONDS, Values.orZero(ttft, "mean"))) {
            // Its workers cap the requests in flight, by default, and the file does not say at what.
            double queued = Values.orZero(ttft, "mean") - Values.orZero(ttft, "min");
            boolean serverWasFull = queued > QUEUED_SHARE * Values.orZero(latency.path("request_latency"), "mean");
            run.caveat(serverWasFull ? Caveat.FELL_BEHIND : Caveat.CLIENT_LIMITED);
            notes.accept(
                    "requests waited longer in the client than for their first token, and its latencies leave that wait out");
        }
        return run.build();
    }
}
