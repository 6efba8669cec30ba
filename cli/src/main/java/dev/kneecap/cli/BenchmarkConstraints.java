package dev.kneecap.cli;

import dev.kneecap.engine.options.RunOptions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** The options of {@code benchmark} that end a point. */
final class BenchmarkConstraints {
    @Option(names = "--max-seconds", paramLabel = "S", description = "After this long.")
    private @Nullable String seconds;

    @Option(names = "--max-requests", paramLabel = "N", description = "After this many requests.")
    private @Nullable String requests;

    @Option(names = "--max-errors", paramLabel = "N", description = "After this many errors.")
    private @Nullable String errors;

    @Option(
            names = "--max-error-rate",
            paramLabel = "SHARE",
            description = "When this share of the last 30 requests failed.")
    private @Nullable String errorRate;

    @Option(
            names = "--max-global-error-rate",
            paramLabel = "SHARE",
            description = "When this share of all requests failed.")
    private @Nullable String globalErrorRate;

    @Option(
            names = {"--detect-saturation", "--default-over-saturation"},
            description = "When requests in flight and TTFT both keep rising.")
    private boolean detectSaturation;

    @Option(
            names = "--over-saturation",
            paramLabel = "JSON",
            description = "The same with settings, such as {\"mode\": \"monitor\"}.")
    private @Nullable String saturation;

    void addTo(RunOptions options) {
        add(options, "max_duration", "seconds", seconds);
        add(options, "max_requests", "count", requests);
        add(options, "max_errors", "count", errors);
        add(options, "max_error_rate", "rate", errorRate);
        add(options, "max_global_error_rate", "rate", globalErrorRate);
        if (detectSaturation || saturation != null) {
            ObjectNode settings =
                    RunOptions.parse("--over-saturation", Objects.requireNonNullElse(saturation, "true"), "enabled");
            options.add("constraints", settings.put("kind", "over_saturation"));
        }
    }

    private static void add(RunOptions options, String kind, String key, @Nullable String text) {
        if (text != null) {
            options.add("constraints", Keys.of("kind", kind, key, text));
        }
    }
}
