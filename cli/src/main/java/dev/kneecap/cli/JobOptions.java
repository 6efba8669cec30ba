package dev.kneecap.cli;

import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.formats.out.JsonValues;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** The options that {@code run} and {@code benchmark} have in common. */
final class JobOptions {
    @Mixin
    private FindingOptions finding = new FindingOptions();

    @Option(
            names = {"-c", "--config", "--scenario"},
            paramLabel = "FILE",
            description =
                    "Options from a JSON or YAML file, a saved report, or the built-in chat or rag. Other options win over it.")
    private @Nullable String config;

    @Option(
            names = "--max-total-seconds",
            paramLabel = "S",
            description = "Stop the whole run after this much load (live default: 14400; auto-tune: 3600).")
    private @Nullable String maxTotalSeconds;

    @Option(
            names = "--max-total-tokens",
            paramLabel = "N",
            description = "Stop the whole run before it uses more tokens (live default: 100000000).")
    private @Nullable String maxTotalTokens;

    @Option(names = "--output-dir", paramLabel = "DIR", description = "Where outputs with a relative name go.")
    private @Nullable String outputFolder;

    @Option(
            names = "--seed-increment",
            negatable = true,
            fallbackValue = "true",
            description =
                    "With --no-seed-increment, every point of every run sends exactly the same prompts, which a prefix cache will flatter.")
    private @Nullable Boolean seedIncrement;

    @Option(names = "--dry-run", description = "Print the most that the run could use, and send nothing.")
    boolean dryRun;

    @Option(names = "--json", description = "Print the report as one JSON document instead of the summary.")
    boolean json;

    @Option(
            names = {"--disable-console", "--disable-console-outputs"},
            description = "Print only warnings and errors.")
    boolean quiet;

    @Option(
            names = {"--disable-console-interactive", "--disable-progress"},
            description = "Show no progress.")
    boolean noProgress;

    /** These options, and the seed if one was given. */
    RunOptions toRunOptions(@Nullable String seed) {
        var options = new RunOptions();
        if (config != null) {
            options.config(config);
        }
        finding.addTo(options);
        ObjectNode seedKeys = seed == null ? JsonValues.object() : RunOptions.parse("--seed", seed, "value");
        options.set("seed", seedIncrement == null ? seedKeys : seedKeys.put("increment", seedIncrement));
        options.set("limits", Keys.of("max_total_seconds", maxTotalSeconds, "max_total_tokens", maxTotalTokens));
        return outputFolder == null ? options : options.set("output_dir", seedKeys.stringNode(outputFolder));
    }
}
