package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.formats.out.JsonValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** The options of {@code benchmark} that name the server and the requests. */
final class BenchmarkInputs {
    @Option(names = "--target", paramLabel = "URL", description = "An OpenAI-compatible server.")
    private @Nullable String target;

    @Option(
            names = {"--backend", "--backend-type"},
            paramLabel = "KIND",
            description =
                    "openai_http (default), openai_http_error_detail, or a simulator as in 'run': kind=sim,model=...,gpu=...")
    private @Nullable String backend;

    @Option(
            names = {"--backend-kwargs", "--backend-args"},
            paramLabel = "JSON",
            description = "More keys of the backend, such as timeout or api_key.")
    private @Nullable String backendKeys;

    @Option(names = "--model", paramLabel = "NAME", description = "Default: the server's first model.")
    private @Nullable String model;

    @Option(
            names = {"--request-type", "--request-format"},
            paramLabel = "TYPE",
            description = "chat_completions (default) or text_completions.")
    private @Nullable String requestType;

    @Option(names = "--request-formatter-kwargs", hidden = true)
    private @Nullable String formatterKeys;

    @Option(
            names = "--data",
            paramLabel = "DATA",
            description = "prompt_tokens=N,output_tokens=N[,turns=N,...], or a file of prompts such as ShareGPT.")
    private List<String> data = new ArrayList<>();

    @Option(names = "--data-samples", paramLabel = "N", description = "Use only a file's first rows.")
    private @Nullable String samples;

    @Option(
            names = "--data-column-mapper",
            paramLabel = "JSON",
            description = "A file's columns, as in {\"text_column\": \"question\"}.")
    private @Nullable String columns;

    @Option(
            names = "--processor",
            paramLabel = "NAME",
            description = "A tokenizer.json, a model folder or a Hugging Face name.")
    private @Nullable String processor;

    @Option(names = "--processor-args", hidden = true)
    private @Nullable String processorKeys;

    @Option(
            names = {"--data-num-workers", "--dataloader-kwargs"},
            hidden = true)
    private List<String> workerOptions = new ArrayList<>();

    void addTo(RunOptions options, Consumer<String> notices) {
        BadInputException.require(
                target != null || backend != null || options.has("backend"),
                "--target is required, or --backend kind=sim to simulate a server");
        options.set("backend", backend(notices));
        data.forEach(options::data);
        options.set("data_loader", Keys.of("samples", samples));
        if (columns != null) {
            ObjectNode keys = RunOptions.parse("--data-column-mapper", columns, "kind");
            options.set(
                    "data_column_mapper",
                    keys.has("kind") || keys.has("column_mappings")
                            ? keys
                            : JsonValues.object().set("column_mappings", keys));
        }
        ObjectNode tokenizer =
                processor == null ? JsonValues.object() : JsonValues.object().put("model", processor);
        options.set(
                "tokenizer",
                processorKeys == null
                        ? tokenizer
                        : tokenizer.set("load_kwargs", RunOptions.parse("--processor-args", processorKeys, "")));
        if (!workerOptions.isEmpty()) {
            notices.accept("--data-num-workers and --dataloader-kwargs tune Python's workers, and have no effect here");
        }
    }

    private ObjectNode backend(Consumer<String> notices) {
        ObjectNode keys = backend == null ? JsonValues.object() : RunOptions.parse("--backend", backend, "kind");
        if (List.of("sim", "queue").contains(keys.path("kind").asString(""))) {
            boolean takesModel = model != null && keys.path("kind").asString("").equals("sim") && !keys.has("model");
            if (Stream.of(target, backendKeys, requestType, formatterKeys, takesModel ? null : model)
                    .anyMatch(Objects::nonNull)) {
                notices.accept("the backend is simulated, so the options for a live server have no effect");
            }
            return takesModel ? keys.put("model", model) : keys;
        }
        if (backendKeys != null) {
            keys.setAll(RunOptions.parse("--backend-kwargs", backendKeys, ""));
        }
        if (formatterKeys != null) {
            keys.setAll(RunOptions.parse("--request-formatter-kwargs", formatterKeys, ""));
        }
        Optional.ofNullable(target).ifPresent(text -> keys.put("target", text));
        Optional.ofNullable(model).ifPresent(text -> keys.put("model", text));
        Optional.ofNullable(requestType).ifPresent(text -> keys.put("request_format", text));
        return keys;
    }
}
