package dev.kneecap.engine.run;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.search.Stages;
import dev.kneecap.analysis.search.ramp.AutoTune;
import dev.kneecap.analysis.search.ramp.RampResult;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.formats.out.FreeName;
import dev.kneecap.formats.run.RampJson;
import dev.kneecap.formats.run.RunCsv;
import dev.kneecap.formats.run.RunReport;
import dev.kneecap.reports.chart.CurveChart;
import dev.kneecap.reports.console.RunSummary;
import dev.kneecap.reports.html.HtmlReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Writes a run's outputs, again after each point. */
final class ResultFiles {
    private static final String DEFAULT_STEM = "benchmarks";

    private final RunSpec spec;
    private final RunListener listener;
    private final List<OutputSpec> outputs;
    private final Set<Path> written = new LinkedHashSet<>();
    private @Nullable String defaultStem;
    private int pointsSaved;

    ResultFiles(RunSpec spec, RunListener listener) {
        this.spec = spec;
        this.listener = listener;
        outputs = spec.outputs().stream()
                .filter(output -> output.kind() != OutputSpec.Kind.CONSOLE)
                .toList();
    }

    List<Path> written() {
        return List.copyOf(written);
    }

    /** Finds out before the first request, and without touching an earlier result. */
    void requireWritable() {
        var paths = new HashSet<Path>();
        for (OutputSpec output : outputs) {
            Path path = path(output, DEFAULT_STEM).toAbsolutePath().normalize();
            Path existing = Stream.iterate(path, Objects::nonNull, Path::getParent)
                    .filter(Files::exists)
                    .findFirst()
                    .orElse(path);
            BadInputException.require(
                    Files.isWritable(existing) && Files.isDirectory(existing) != existing.equals(path),
                    "--output: " + path + " cannot be written");
            if (output.path() != null) {
                OutputFiles.requireNotAnInput(path, OutputFiles.inputsOf(spec.config()));
            }
            BadInputException.require(paths.add(path), "--output: two outputs would both be written to " + path);
        }
    }

    /** Writes every file that it can, and then throws the first failure. A run with no points writes nothing. */
    void save(RunReport report) {
        if (report.measurements().isEmpty() && !(report.conclusion() instanceof RampResult)) {
            return;
        }
        if (defaultStem == null) {
            defaultStem = freeStem();
        }
        UncheckedIOException failure = null;
        for (OutputSpec output : outputs) {
            try {
                Path path = path(output, defaultStem);
                if (output.perPoint()) {
                    savePoints(output.kind(), path, report);
                } else {
                    write(output.kind(), path, report);
                }
            } catch (UncheckedIOException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        pointsSaved = report.measurements().size();
    }

    private Path path(OutputSpec output, String stem) {
        return spec.outputFolder()
                .resolve(
                        output.path() != null
                                ? output.path()
                                : Path.of(stem + output.kind().extension()));
    }

    /** The first of benchmarks, benchmarks-2 and so on under which nothing has been saved. */
    private String freeStem() {
        List<String> names = list(spec.outputFolder()).stream()
                .map(file -> String.valueOf(file.getFileName()))
                .toList();
        return FreeName.first(
                DEFAULT_STEM,
                stem -> names.stream().anyMatch(name -> name.startsWith(stem + ".") || name.startsWith(stem + "__")));
    }

    private void savePoints(OutputSpec.Kind kind, Path base, RunReport report) {
        List<Measurement> points = report.measurements();
        boolean probed = spec.search() instanceof AutoTune
                && !points.isEmpty()
                && points.getFirst().plan().load() instanceof Load.Throughput;
        for (Measurement point : points.subList(pointsSaved, points.size())) {
            int index = point.plan().index() - (probed ? 1 : 0);
            String suffix = index < 0 ? "__satprobe" : (spec.search() instanceof Stages ? "__stage" : "__p") + index;
            List<Measurement> one = List.of(point);
            write(
                    kind,
                    withSuffix(base, suffix),
                    new RunReport(
                            report.config(),
                            report.model(),
                            report.timings(),
                            one,
                            spec.findings(one),
                            null,
                            null,
                            true));
        }
        if (report.conclusion() instanceof RampResult ramp) {
            writeJson(base.resolveSibling(stem(base) + "__ramp.json"), RampJson.of(ramp));
        }
        if (pointsSaved == 0 && !points.isEmpty()) {
            removeEarlierPoints(base);
        }
    }

    /** A name that the user gave stands for the whole set of files, and readers would mix leftovers into this run. */
    private void removeEarlierPoints(Path base) {
        String extension =
                String.valueOf(base.getFileName()).substring(stem(base).length());
        var ofTheSet = Pattern.compile(Pattern.quote(stem(base)) + "__((p\\d+|stage\\d+|satprobe)(\\.full)?"
                + Pattern.quote(extension) + "|ramp\\.json)");
        for (Path file : list(base.resolveSibling(""))) {
            if (ofTheSet.matcher(String.valueOf(file.getFileName())).matches() && !written.contains(file)) {
                try {
                    Files.delete(file);
                } catch (IOException e) {
                    throw new UncheckedIOException("cannot replace " + file, e);
                }
            }
        }
    }

    private static List<Path> list(Path folder) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot list " + folder.toAbsolutePath(), e);
        }
    }

    private void write(OutputSpec.Kind kind, Path path, RunReport report) {
        switch (kind) {
            case JSON -> writeJson(path, report.toJson(true));
            case SUMMARY_JSON -> writeJson(path, report.toJson(false));
            case DUAL_JSON -> {
                writeJson(withSuffix(path, ".full"), report.toJson(true));
                writeJson(path, report.toJson(false));
            }
            case YAML -> write(path, out -> YAMLMapper.shared().writeValue(out, report.toJson(true)));
            case CSV -> write(path, out -> RunCsv.write(report.measurements(), out));
            case PLOT -> draw(path, report, out -> CurveChart.writePng(report.findings(), out));
            case HTML -> draw(path, report, out -> page(report).write(out));
            case CONSOLE -> {}
        }
    }

    private HtmlReport page(RunReport report) {
        String server = spec.backend().description();
        String model = report.model();
        return new HtmlReport(
                spec.isLive() && model != null && !server.contains(model) ? model + ", " + server : server,
                report.sweeps(),
                report.findings(),
                RunSummary.of(report.measurements(), report.conclusion(), report.halt()),
                report.halt() == null
                        ? null
                        : "The run ended early: " + report.halt().message() + ".",
                null);
    }

    /** A picture holds nothing that the other files lack, so it waits for the end, and its failure is only a warning. */
    private void draw(Path path, RunReport report, AtomicFile.Content picture) {
        if (report.finished()) {
            try {
                write(path, picture);
            } catch (UncheckedIOException e) {
                listener.warning(String.valueOf(e.getMessage()));
            }
        }
    }

    private void writeJson(Path path, JsonNode json) {
        write(path, out -> JsonMapper.shared().writeValue(out, json));
    }

    private void write(Path path, AtomicFile.Content content) {
        AtomicFile.write(path, content);
        written.add(path);
    }

    private static String stem(Path path) {
        return String.valueOf(path.getFileName()).replaceFirst("\\.[^.]*$", "");
    }

    private static Path withSuffix(Path path, String suffix) {
        return path.resolveSibling(stem(path)
                + suffix
                + String.valueOf(path.getFileName()).substring(stem(path).length()));
    }
}
