package dev.kneecap.engine.analyze;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.findings.FindingsCsv;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.reports.chart.CurveChart;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Writes findings to the files that the user asked for. */
public final class FindingFiles {
    private final Map<Path, OutputSpec.Kind> kindByPath = new LinkedHashMap<>();

    /** Refuses an output that would destroy an input or another output. One with no path gets an unused name. */
    public FindingFiles(List<OutputSpec> outputs, List<Path> inputs) {
        for (OutputSpec output : outputs) {
            if (output.kind() == OutputSpec.Kind.CONSOLE) {
                continue;
            }
            Path path = Objects.requireNonNullElseGet(output.path(), () -> unusedName(output.kind()));
            BadInputException.require(
                    inputs.stream().noneMatch(input -> isSameFile(input, path)),
                    path + " is an input, and would be overwritten; choose another output");
            BadInputException.require(
                    kindByPath.keySet().stream().noneMatch(other -> isSameFile(other, path)),
                    path + " is named for two outputs");
            kindByPath.put(path, output.kind());
        }
    }

    /**
     * Tries every file, so that a chart which cannot be drawn costs none of the others.
     *
     * @param command the command line that made the analysis
     * @param written told of each file that was written
     * @return a message for each that was not
     */
    public List<String> write(Analysis analysis, String command, Consumer<Path> written) {
        List<String> failures = new ArrayList<>();
        kindByPath.forEach((path, kind) -> {
            try {
                AtomicFile.write(path, content(kind, analysis, command));
                written.accept(path);
            } catch (UncheckedIOException e) {
                failures.add(String.valueOf(e.getMessage()));
            }
        });
        return failures;
    }

    private static AtomicFile.Content content(OutputSpec.Kind kind, Analysis analysis, String command) {
        return switch (kind) {
            case JSON, SUMMARY_JSON, DUAL_JSON ->
                out -> JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValue(out, analysis.toJson());
            case YAML -> out -> YAMLMapper.shared().writeValue(out, analysis.toJson());
            case CSV -> out -> FindingsCsv.write(analysis.findings(), out);
            case PLOT -> out -> CurveChart.writePng(analysis.findings(), out);
            case HTML -> out -> analysis.page(command).write(out);
            case CONSOLE -> throw new IllegalArgumentException("the console is not a file");
        };
    }

    private static Path unusedName(OutputSpec.Kind kind) {

        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> Path.of("findings" + (number == 1 ? "" : "-" + number) + kind.extension()))
                .filter(path -> !Files.exists(path))
                .findFirst()
                .orElseThrow();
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
