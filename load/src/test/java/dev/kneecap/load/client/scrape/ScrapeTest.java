package dev.kneecap.load.client.scrape;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kneecap.load.client.scrape.Scrape.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScrapeTest {
    @Test
    void vllmsEnginesAddUp() {
        Scrape scrape = Scrape.parse("""
                # HELP vllm:num_requests_running 99
                vllm:num_requests_running{engine="0",model_name="a} 7"} 3.0
                vllm:num_requests_running{engine="1",model_name="a} 7"} 4.0 1700000000000
                vllm:num_requests_waiting NaN
                vllm:kv_cache_usage_perc{engine="0"} 0.25
                vllm:kv_cache_usage_perc{engine="1"} 0.75
                vllm:gpu_cache_usage_perc{engine="0"} 0.25
                vllm:prompt_tokens_total{engine="0"} 1.5e+06
                vllm:prompt_tokens_total_by_source{engine="0"} 5
                """);
        assertThat(scrape.figures())
                .isEqualTo(Map.of(Figure.RUNNING, 7.0, Figure.KV_USAGE, 0.5, Figure.PROMPT_TOKENS, 1.5e6));
    }

    @Test
    void sglangsRanksAndPrioritiesAreNotCountedTwice() {
        Scrape scrape = Scrape.parse("""
                sglang:num_queue_reqs{priority="",tp_rank="0"} 5.0
                sglang:num_queue_reqs{priority="",tp_rank="1"} 5.0
                sglang:num_queue_reqs{priority="2",tp_rank="0"} 3.0
                sglang:num_retracted_requests_total{tp_rank="0"} 2.0
                sglang:num_retracted_requests_total{tp_rank="1"} 2.0
                sglang:generation_tokens_total{priority="1"} 10.0
                sglang:generation_tokens_total{priority="2"} 20.0
                """);
        assertThat(scrape.figures())
                .isEqualTo(Map.of(Figure.WAITING, 5.0, Figure.PREEMPTIONS, 2.0, Figure.GENERATED_TOKENS, 30.0));
    }

    @Test
    void llamaServersPage() throws IOException {
        String folder = System.getProperty("kneecap.fieldData", "");
        assumeTrue(!folder.isBlank(), "no field data");
        assertThat(Scrape.parse(Files.readString(Path.of(folder, "streams", "metrics.txt")))
                        .figures())
                .isEqualTo(Map.of(
                        Figure.RUNNING,
                        0.0,
                        Figure.WAITING,
                        0.0,
                        Figure.PROMPT_TOKENS,
                        1077.0,
                        Figure.GENERATED_TOKENS,
                        33.0));
    }
}
