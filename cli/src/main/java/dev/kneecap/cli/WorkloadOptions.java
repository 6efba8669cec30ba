package dev.kneecap.cli;

import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.spec.OutputFiles;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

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

    /** The files that these options read, which no output may replace. */
    static List<Path> filesNamed(String backend, RunOptions options) {
        ObjectNode config = options.tree();
        config.withObjectProperty("spec").set("backend", RunOptions.parse("--backend", backend, "kind"));
        return OutputFiles.inputsOf(config);
    }

    @Nullable
    String data() {
        return data;
    }

    RunOptions toOptions() {
        var options = new RunOptions().set("tokenizer", tokenizer, "model").set("seed", seed, "value");
        return data == null ? options : options.data(data);
    }
}
