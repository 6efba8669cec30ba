package dev.kneecap.formats.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.analysis.result.Sweep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Small result files in each tool's layout, and ways to read them. */
final class Samples {
    private Samples() {}

    static Path write(Path folder, String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    /** 1000 requests of 512 prompt tokens and 128 reply tokens; later keys win over earlier ones. */
    static String vllm(String keys, double tokensPerSecond) {
        return """
                {"date": "20260101-120000", "backend": "vllm", "model_id": "m", "num_prompts": 1000, "request_rate": "inf",
                 "max_concurrency": null, "duration": %s, "completed": 1000, "total_input_tokens": 512000,
                 "total_output_tokens": 128000, "output_throughput": %s, "mean_ttft_ms": 60, "median_ttft_ms": 50,
                 "p99_ttft_ms": 90, "p99.9_ttft_ms": 95, "std_ttft_ms": 9, "mean_tpot_ms": 10, "mean_itl_ms": 30, %s}
                """.formatted(128_000 / tokensPerSecond, tokensPerSecond, keys);
    }

    static String closed(int streams, double tokensPerSecond) {
        return vllm("\"max_concurrency\": " + streams, tokensPerSecond);
    }

    static String guideLlmBenchmark(String strategy, int errored, String requests) {
        return """
                {"config": {"strategy": {%s}, "backend": {"model": "m", "target": "https://me:hunter2@gpu:8000/v1?key=1"}},
                 "metrics": {"request_totals": {"successful": 100, "incomplete": 10, "errored": %d},
                  "requests_per_second": {"successful": {"mean": 2}},
                  "output_token_count": {"successful": {"mean": 50}, "incomplete": {"mean": 25}},
                  "output_tokens_per_second": {"successful": {"mean": 100}, "total": {"mean": 107, "pdf": [[1, 2]]}},
                  "request_latency": {"successful": {"mean": 1.18, "median": 1.1, "min": 1}},
                  "time_to_first_token_ms": {"successful": {"mean": 200, "median": 190, "percentiles": {"p90": 250, "p99": 300}}},
                  "time_per_output_token_ms": {"successful": {"mean": 23.6}},
                  "inter_token_latency_ms": {"successful": {"mean": 20}}},
                 "requests": {"successful": [%s]}}
                """.formatted(strategy, errored, requests);
    }

    static String guideLlm(String data, String... benchmarks) {
        return "{\"args\": {\"data\": [\"%s\"]}, \"benchmarks\": [%s]}".formatted(data, String.join(",", benchmarks));
    }

    static Results read(Path... paths) {
        return ResultReader.read(List.of(paths), ReadOptions.NONE);
    }

    static Curve curve(Path... paths) {
        List<Sweep> sweeps = read(paths).sweeps();
        assertThat(sweeps).hasSize(1);
        return sweeps.getFirst().curve();
    }

    static List<Double> loads(Curve curve) {
        return curve.points().stream().map(OperatingPoint::load).toList();
    }

    static Double ms(OperatingPoint point, String latency) {
        return point.latenciesMs().get(Latency.parse(latency));
    }
}
