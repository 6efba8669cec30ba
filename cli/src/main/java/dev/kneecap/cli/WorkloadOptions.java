package dev.kneecap.cli;

import dev.kneecap.engine.options.RunOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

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
        JsonNode keys = RunOptions.parse("--backend", backend, "kind");
        return Stream.of(
                        keys.path("model"),
                        keys.path("calibration"),
                        options.tree().at("/spec/data/0/path"))
                .filter(JsonNode::isString)
                .map(name -> Path.of(name.asString()))
                .toList();
    }

    RunOptions toOptions() {
        var options = new RunOptions().set("tokenizer", tokenizer, "model").set("seed", seed, "value");
        return data == null ? options : options.data(data);
    }
}
