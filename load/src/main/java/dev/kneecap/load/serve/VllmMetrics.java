package dev.kneecap.load.serve;

import dev.kneecap.sim.batch.BatchedServer;
import dev.kneecap.sim.batch.Deployment;
import dev.kneecap.sim.batch.SchedulerConfig;

/** The server's own view of its load, under vLLM's names, in Prometheus's text format. */
final class VllmMetrics {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    final Histogram timeToFirstToken = new Histogram();
    final Histogram interTokenLatency = new Histogram();
    final Histogram queueTime = new Histogram();
    final Histogram requestLatency = new Histogram();

    private final SchedulerConfig config;
    private final String labels;

    VllmMetrics(Deployment deployment) {
        config = deployment.scheduler();
        String model = deployment
                .modelName()
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n");
        labels = "engine=\"0\",model_name=\"" + model + "\"";
    }

    String text(BatchedServer.State state) {
        String cache = "block_size=\"%s\",enable_prefix_caching=\"False\",engine=\"0\",num_gpu_blocks=\"%s\""
                .formatted(config.blockSize(), config.kvBlocks());
        return String.join(
                "",
                gauge("num_requests_running", labels, state.running()),
                gauge("num_requests_waiting", labels, state.waiting()),
                gauge("kv_cache_usage_perc", labels, (double) state.usedBlocks() / config.usableBlocks()),
                gauge("cache_config_info", cache, 1),
                counter("num_preemptions_total", state.preemptions()),
                counter("prompt_tokens_total", state.promptTokens()),
                counter("generation_tokens_total", state.generatedTokens()),
                // The simulator has no prefix cache.
                counter("prefix_cache_queries_total", 0),
                counter("prefix_cache_hits_total", 0),
                histogram("time_to_first_token_seconds", timeToFirstToken),
                histogram("inter_token_latency_seconds", interTokenLatency),
                histogram("request_queue_time_seconds", queueTime),
                histogram("e2e_request_latency_seconds", requestLatency));
    }

    private static String gauge(String name, String labels, double value) {
        return type(name, "gauge") + "vllm:%s{%s} %s\n".formatted(name, labels, value);
    }

    private String counter(String name, long value) {
        return type(name, "counter") + "vllm:%s{%s} %s\n".formatted(name, labels, value);
    }

    private String histogram(String name, Histogram histogram) {
        return type(name, "histogram") + histogram.text("vllm:" + name, labels);
    }

    private static String type(String name, String type) {
        return "# TYPE vllm:" + name + " " + type + "\n";
    }
}
