package dev.kneecap.engine.spec;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.formats.out.FreeName;
import dev.kneecap.formats.results.ResultReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The files that a job was asked to write, checked before it starts. */
public final class OutputFiles {
    private final Map<Path, OutputSpec.Kind> kindByPath = new LinkedHashMap<>();

    /**
     * Refuses an output that would destroy an input or another output.
     *
     * @param stem the start of the unused name that an output with no path gets
     * @param kinds those that the job can write
     */
    public OutputFiles(List<OutputSpec> outputs, List<Path> inputs, String stem, Set<OutputSpec.Kind> kinds) {
        for (OutputSpec output : outputs) {
            if (output.kind() == OutputSpec.Kind.CONSOLE) {
                continue;
            }
            BadInputException.require(
                    kinds.contains(output.kind()),
                    "--output: kind " + output.kind().key() + " is not supported here; use "
                            + kinds.stream().sorted().map(OutputSpec.Kind::key).collect(Collectors.joining(" or ")));
            Path path = Objects.requireNonNullElseGet(output.path(), () -> unusedName(stem, output.kind()));
            requireNotAnInput(path, inputs);
            BadInputException.require(
                    kindByPath.keySet().stream().noneMatch(other -> isSameFile(other, path)),
                    path + " is named for two outputs");
            kindByPath.put(path, output.kind());
        }
    }

    /** The files that a run's options name. */
    public static List<Path> inputsOf(JsonNode config) {
        return Stream.of(
                        "/data/0/path",
                        "/backend/kernels",
                        "/backend/calibration",
                        "/backend/model",
                        "/tokenizer/model")
                .map(key -> new File(config.at("/spec" + key).asString("")))
                .filter(File::isFile)
                .map(File::toPath)
                .toList();
    }

    /** An input that is a folder stands for the results in it. */
    public static void requireNotAnInput(Path output, List<Path> inputs) {
        boolean inAFolder = Stream.iterate(
                        output.toAbsolutePath().normalize().getParent(), Objects::nonNull, Path::getParent)
                .anyMatch(folder -> inputs.stream().anyMatch(input -> isSameFile(input, folder)));
        BadInputException.require(
                inputs.stream().noneMatch(input -> isSameFile(input, output))
                        && !(inAFolder && ResultReader.isResult(output)),
                output + " is an input, and would be overwritten; choose another output");
    }

    /**
     * Tries every file, so that a chart which cannot be drawn costs none of the others.
     *
     * @param written told of each file that was written
     * @return a message for each that was not
     */
    public List<String> write(Function<OutputSpec.Kind, AtomicFile.Content> content, Consumer<Path> written) {
        List<String> failures = new ArrayList<>();
        kindByPath.forEach((path, kind) -> {
            try {
                AtomicFile.write(path, content.apply(kind));
                written.accept(path);
            } catch (UncheckedIOException e) {
                failures.add(String.valueOf(e.getMessage()));
            }
        });
        return failures;
    }

    public static AtomicFile.Content json(JsonNode document) {
        return out -> JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValue(out, document);
    }

    private static Path unusedName(String stem, OutputSpec.Kind kind) {
        return Path.of(FreeName.first(stem, name -> Files.exists(Path.of(name + kind.extension()))) + kind.extension());
    }

    private static boolean isSameFile(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException _) {
            // One of them does not exist yet.
            return one.toAbsolutePath()
                    .normalize()
                    .equals(other.toAbsolutePath().normalize());
        }
    }
}
