package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.engine.options.OptionText;
import dev.kneecap.engine.options.RunOptions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** The options of {@code benchmark} that choose the loads. */
final class BenchmarkLoad {
    private static final String THROUGHPUT_STREAMS = "512";

    @Option(
            names = {"--profile", "--rate-type"},
            paramLabel = "NAME",
            description =
                    "sweep (default), synchronous, concurrent, throughput, constant, poisson, or any profile of 'run'.")
    private @Nullable String profile;

    @Option(
            names = "--rate",
            paramLabel = "LIST",
            description = "Requests a second; for concurrent, streams; for sweep, its size.")
    private List<String> rates = new ArrayList<>();

    @Option(
            names = "--stages",
            paramLabel = "JSON",
            description = "A list such as [{\"rate\": 2, \"max_requests\": 60}, {\"rate\": 8, \"max_seconds\": 30}].")
    private @Nullable String stages;

    @Option(
            names = "--auto-tune",
            description = "Search for the peak throughput or, with an SLA, for the highest load that keeps it.")
    private boolean autoTune;

    @Option(
            names = "--axis",
            paramLabel = "AXIS",
            description = "What stages and auto-tune turn: rate (default) or concurrency.")
    private @Nullable String axis;

    @Option(
            names = "--arrivals",
            paramLabel = "KIND",
            description = "On their rate axis: constant (default) or poisson.")
    private @Nullable String arrivals;

    @Option(names = "--lower-bound", paramLabel = "LOAD", description = "Auto-tune's first load (default: 4).")
    private @Nullable String lowerBound;

    @Option(names = "--upper-bound", paramLabel = "LOAD", description = "The highest that it may try (default: 1024).")
    private @Nullable String upperBound;

    @Option(
            names = "--max-points",
            paramLabel = "N",
            description = "The most points that it may measure (default: 12).")
    private @Nullable String maxPoints;

    @Option(names = "--min-requests", paramLabel = "N", description = "The fewest requests in one (default: 100).")
    private @Nullable String minRequests;

    @Option(
            names = "--multiplier",
            paramLabel = "N",
            description = "Requests in a point for each unit of load (default: 30 for rate, 10 for concurrency).")
    private @Nullable String multiplier;

    @Option(
            names = "--probe-saturation",
            negatable = true,
            fallbackValue = "true",
            description = "Whether a search for the peak rate first measures the ceiling (default: yes).")
    private @Nullable Boolean probe;

    @Option(
            names = "--max-concurrency",
            paramLabel = "N",
            description = "The most requests in flight (throughput, sweep and the probe: 512).")
    private @Nullable String maxConcurrency;

    @Option(
            names = {"--warmup", "--warmup-percent"},
            paramLabel = "AMOUNT",
            description = "Not measured: a fraction of each point or, from 1 up, seconds or requests.")
    private @Nullable String warmUp;

    @Option(
            names = {"--cooldown", "--cooldown-percent"},
            paramLabel = "AMOUNT",
            description = "The same at a point's end.")
    private @Nullable String coolDown;

    @Option(names = "--rampup", paramLabel = "S", description = "Seconds over which a point's load rises.")
    private @Nullable String rampUp;

    @Option(
            names = "--sla-avg-ttft-ms",
            paramLabel = "MS",
            description = "A limit on mean TTFT. All nine exist: --sla-{avg,p95,p99}-{ttft,tpot,latency}-ms.")
    private @Nullable Double meanTtft;

    @Option(names = "--sla-p95-ttft-ms", hidden = true)
    private @Nullable Double p95Ttft;

    @Option(names = "--sla-p99-ttft-ms", hidden = true)
    private @Nullable Double p99Ttft;

    @Option(names = "--sla-avg-tpot-ms", hidden = true)
    private @Nullable Double meanTpot;

    @Option(names = "--sla-p95-tpot-ms", hidden = true)
    private @Nullable Double p95Tpot;

    @Option(names = "--sla-p99-tpot-ms", hidden = true)
    private @Nullable Double p99Tpot;

    @Option(names = "--sla-avg-latency-ms", hidden = true)
    private @Nullable Double meanLatency;

    @Option(names = "--sla-p95-latency-ms", hidden = true)
    private @Nullable Double p95Latency;

    @Option(names = "--sla-p99-latency-ms", hidden = true)
    private @Nullable Double p99Latency;

    boolean isAutoTune() {
        return autoTune;
    }

    boolean writesEachPoint() {
        return autoTune || stages != null;
    }

    void addTo(RunOptions options) {
        BadInputException.require(
                Stream.of(autoTune, stages != null, profile != null)
                                .filter(given -> given)
                                .count()
                        <= 1,
                "--auto-tune, --stages and --profile exclude each other");
        ObjectNode keys = Keys.of(
                "axis",
                axis,
                "arrivals",
                arrivals,
                "lower_bound",
                lowerBound,
                "upper_bound",
                upperBound,
                "max_points",
                maxPoints,
                "min_requests",
                minRequests,
                "multiplier",
                multiplier,
                "stages",
                stages,
                "max_concurrency",
                maxConcurrency,
                "probe_saturation",
                probe == null ? null : probe.toString(),
                "rampup_duration",
                rampUp);
        addPhase(keys, "warmup", warmUp);
        addPhase(keys, "cooldown", coolDown);
        if (writesEachPoint()) {
            keys.put("kind", autoTune ? "auto_tune" : "stages");
        } else if (profile != null || !options.has("profile")) {
            keys.setAll(RunOptions.parse("--profile", Objects.requireNonNullElse(profile, "sweep"), "kind"));
        }
        addRates(keys);
        options.set("profile", keys);

        addSla(options, "ttft", meanTtft, p95Ttft, p99Ttft);
        addSla(options, "tpot", meanTpot, p95Tpot, p99Tpot);
        addSla(options, "e2e", meanLatency, p95Latency, p99Latency);
    }

    private static void addPhase(ObjectNode keys, String key, @Nullable String text) {
        if (text != null) {
            ObjectNode phase = RunOptions.parse("--" + key, text, key);
            keys.set(key, phase.has(key) ? phase.get(key) : phase);
        }
    }

    private void addRates(ObjectNode keys) {
        String kind = keys.path("kind").asString("");
        if (!rates.isEmpty()) {
            String key = switch (kind) {
                case "concurrent" -> "streams";
                case "sweep" -> "sweep_size";
                case "throughput" -> "max_concurrency";
                case "burst" -> "requests";
                default -> "rate";
            };
            keys.setAll(RunOptions.parse("--rate", key + "=" + String.join(",", rates), key));
        }
        switch (kind) {
            case "concurrent", "synchronous" -> keys.remove("max_concurrency");
            case "throughput" -> keys.putIfAbsent("max_concurrency", OptionText.value(THROUGHPUT_STREAMS));
            default -> {}
        }
    }

    private static void addSla(RunOptions options, String metric, @Nullable Double... meanP95P99) {
        List<String> statistics = List.of("mean", "p95", "p99");
        for (int i = 0; i < meanP95P99.length; i++) {
            Double limitMs = meanP95P99[i];
            if (limitMs != null) {
                BadInputException.require(
                        limitMs > 0 && Double.isFinite(limitMs),
                        "an --sla threshold must be a positive number of milliseconds");
                options.slo(metric + "_" + statistics.get(i) + "="
                        + BigDecimal.valueOf(limitMs).toPlainString() + "ms");
            }
        }
    }
}
