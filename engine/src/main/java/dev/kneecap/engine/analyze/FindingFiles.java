package dev.kneecap.engine.analyze;

import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.findings.FindingsCsv;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.reports.chart.CurveChart;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Writes findings to the files that the user asked for. */
public final class FindingFiles {
    private final OutputFiles files;

    /** Refuses an output that would destroy an input or another output. One with no path gets an unused name. */
    public FindingFiles(List<OutputSpec> outputs, List<Path> inputs) {
        files = new OutputFiles(outputs, inputs, "findings", Set.of(OutputSpec.Kind.values()));
    }

    /** As {@link OutputFiles#write}; {@code command} is the command line that made the analysis. */
    public List<String> write(Analysis analysis, String command, Consumer<Path> written) {
        return files.write(kind -> content(kind, analysis, command), written);
    }

    private static AtomicFile.Content content(OutputSpec.Kind kind, Analysis analysis, String command) {
        return switch (kind) {
            case JSON, SUMMARY_JSON, DUAL_JSON -> OutputFiles.json(analysis.toJson());
            case YAML -> out -> YAMLMapper.shared().writeValue(out, analysis.toJson());
            case CSV -> out -> FindingsCsv.write(analysis.findings(), out);
            case PLOT -> out -> CurveChart.writePng(analysis.findings(), out);
            case HTML -> out -> analysis.page(command).write(out);
            case CONSOLE -> throw new IllegalArgumentException("the console is not a file");
        };
    }
}
