package dev.kneecap.cli;

import dev.kneecap.engine.options.RunOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give a simulated server its requests. */
final class WorkloadOptions {
    @Option(names = "--data", paramLabel = "kind=...", description = "The requests, as in run.")
    private @Nullable String data;

    @Option(
            names = "--tokenizer",
            paramLabel = "NAME",
            description = "Counts the tokens of a file of prompts, as in run.")
    private @Nullable String tokenizer;

    @Option(names = "--seed", paramLabel = "N", description = "As in run.")
    private @Nullable String seed;

    RunOptions toOptions() {
        var options = new RunOptions().set("tokenizer", tokenizer, "model").set("seed", seed, "value");
        return data == null ? options : options.data(data);
    }
}
