package dev.kneecap.load.client.scrape;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One reading of a server's Prometheus page. */
record Scrape(Map<Figure, Double> figures) {
    /** What is read, under vLLM's, SGLang's and llama.cpp's names. Where a server has two, the earlier wins. */
    enum Figure {
        RUNNING("vllm:num_requests_running sglang:num_running_reqs llamacpp:requests_processing"),
        WAITING("vllm:num_requests_waiting sglang:num_queue_reqs llamacpp:requests_deferred"),
        KV_USAGE("vllm:kv_cache_usage_perc vllm:gpu_cache_usage_perc sglang:token_usage llamacpp:kv_cache_usage_ratio"),
        PREEMPTIONS("vllm:num_preemptions_total sglang:num_retracted_requests_total"),
        PROMPT_TOKENS("vllm:prompt_tokens_total sglang:prompt_tokens_total llamacpp:prompt_tokens_total"),
        GENERATED_TOKENS("vllm:generation_tokens_total sglang:generation_tokens_total llamacpp:tokens_predicted_total");

        private final String names;

        Figure(String names) {
            this.names = names;
        }

        private Stream<String> names() {
            return Arrays.stream(names.split(" "));
        }
    }

    private static final Set<String> NAMES =
            Arrays.stream(Figure.values()).flatMap(Figure::names).collect(Collectors.toUnmodifiableSet());
    private static final Pattern SAMPLE =
            Pattern.compile("[^{\\s]+\\s*(\\{.*})?\\s*(\\d+(?:\\.\\d*)?(?:[eE][-+]?\\d{1,2})?)(?:\\s+-?\\d+)?\\s*");
    /** SGLang can repeat a scheduler's figures for each of its ranks, and break its totals down by priority. */
    private static final Pattern LATER_RANK = Pattern.compile("[{,][tp]p_rank=\"[1-9]");

    private static final Pattern ONE_PRIORITY = Pattern.compile("[{,]priority=\"[^\"]");

    /** A server with several engines has a series for each. Their counts add up, and their KV use is averaged. */
    static Scrape parse(String page) {
        var series = new HashMap<String, List<Double>>();
        page.lines().forEach(line -> {
            String name = nameOf(line);
            if (NAMES.contains(name)) {
                Matcher sample = SAMPLE.matcher(line);
                if (sample.matches() && !isRepeat(name, sample.group(1))) {
                    series.computeIfAbsent(name, _ -> new ArrayList<>()).add(Double.valueOf(sample.group(2)));
                }
            }
        });
        var figures = new EnumMap<Figure, Double>(Figure.class);
        for (Figure figure : Figure.values()) {
            figure.names().filter(series::containsKey).findFirst().ifPresent(name -> {
                List<Double> values = series.getOrDefault(name, List.of());
                double sum = values.stream().mapToDouble(Double::doubleValue).sum();
                figures.put(figure, figure == Figure.KV_USAGE ? sum / values.size() : sum);
            });
        }
        return new Scrape(figures);
    }

    private static boolean isRepeat(String name, @Nullable String labels) {
        // A counter broken down by priority has no total beside it.
        return labels != null
                && (LATER_RANK.matcher(labels).find()
                        || (!name.endsWith("_total")
                                && ONE_PRIORITY.matcher(labels).find()));
    }

    private static String nameOf(String line) {
        int end = 0;
        while (end < line.length() && line.charAt(end) != '{' && line.charAt(end) > ' ') {
            end++;
        }
        return line.substring(0, end);
    }

    /** The requests that the server holds. */
    double load() {
        return figures.getOrDefault(Figure.RUNNING, 0.0) + figures.getOrDefault(Figure.WAITING, 0.0);
    }
}
