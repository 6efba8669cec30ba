package dev.kneecap.formats.results;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.formats.findings.SavedCurves;
import dev.kneecap.formats.findings.SavedSweeps;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.formats.sweep.SweepTable;
import dev.kneecap.formats.table.Table;
import dev.kneecap.formats.tools.AiPerf;
import dev.kneecap.formats.tools.BatchedBench;
import dev.kneecap.formats.tools.BenchServing;
import dev.kneecap.formats.tools.GuideLlmCsv;
import dev.kneecap.formats.tools.GuideLlmJson;
import dev.kneecap.formats.tools.GuideLlmRequests;
import dev.kneecap.formats.tools.InferencePerf;
import dev.kneecap.formats.tools.Nanoserve;
import dev.kneecap.formats.tools.ToolRun;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What one file holds.
 *
 * @param sweeps whole curves: those of a table, of a kernel result, or of a Kneecap report
 * @param runs another tool's runs, which are yet to be sorted into curves
 * @param saved whether the curves are from a Kneecap report, which may hold one point of a larger sweep
 */
record ResultFile(Path path, List<Sweep> sweeps, List<ToolRun> runs, boolean saved) {
    private static final Pattern YAML_NAME = Pattern.compile("(?i)\\.ya?ml$");
    /** Keys by which a file that breaks off is known for a result and not a table. */
    private static final List<String> TELLTALE =
            List.of("benchmarks", "model_id", "request_rate", "load_summary", "request_throughput", "records");

    /** Empty if the content is of no known kind. */
    static Optional<ResultFile> read(Path file, ReadOptions options, Consumer<String> notes) {
        String sample = Table.sample(file);
        if (Table.isJson(sample) && JmhFile.recognises(file)) {
            List<Curve> sweeps = JmhFile.read(file).batchSweeps(_ -> true);
            BadInputException.require(!sweeps.isEmpty(), file + ": no kernel was timed at three batch sizes or more");
            return Optional.of(
                    new ResultFile(file, sweeps.stream().map(Sweep::of).toList(), List.of(), false));
        }
        boolean yaml = isYaml(file);
        if (BatchedBench.recognises(sample)) {
            return Optional.of(ofRuns(file, BatchedBench.read(file, notes)));
        }
        if (yaml || Table.isJson(sample)) {
            Optional<ResultFile> report = readDocuments(file, yaml, notes);
            if (yaml || report.isPresent()) {
                return report;
            }
        }
        // Columns that the user mapped are read as the user says.
        if (options.headerByRole().isEmpty() && Nanoserve.recognises(sample)) {
            return Optional.of(ofRuns(file, Nanoserve.read(file, notes)));
        }
        if (SweepTable.recognises(sample, options.headerByRole())) {
            return Optional.of(table(file, options, notes));
        }
        return GuideLlmCsv.read(file, sample, notes)
                .or(() -> AiPerf.readCsv(file, sample, notes))
                .map(runs -> ofRuns(file, runs));
    }

    static boolean isYaml(Path file) {
        return YAML_NAME.matcher(file.toString()).find();
    }

    /** Throws if it is not a table, saying which columns it lacks. */
    static ResultFile table(Path file, ReadOptions options, Consumer<String> notes) {
        return new ResultFile(
                file, SweepTable.read(file, options.headerByRole(), options.axis(), notes), List.of(), false);
    }

    private static ResultFile ofRuns(Path file, List<ToolRun> runs) {
        BadInputException.require(!runs.isEmpty(), file + ": it holds no runs");
        return new ResultFile(file, List.of(), runs, false);
    }

    private static Optional<ResultFile> readDocuments(Path file, boolean yaml, Consumer<String> notes) {
        List<ToolRun> runs = new ArrayList<>();
        ObjectNode document = JsonValues.object();
        try (var documents = new Documents(file, yaml)) {
            for (; documents.next(document); document = JsonValues.object()) {
                if (SavedCurves.isReport(document)) {
                    return Optional.of(new ResultFile(file, SavedSweeps.read(document), List.of(), true));
                }
                JsonNode whole = document;
                List<ToolRun> more = runs.isEmpty()
                        ? runsIn(whole, notes)
                        : BadInputException.at("line " + documents.line(), () -> runsIn(whole, notes));
                if (more.isEmpty()) {
                    BadInputException.require(
                            runs.isEmpty(), "line " + documents.line() + " is not a result like those before it");
                    return Optional.empty();
                }
                runs.addAll(more);
                BadInputException.require(
                        runs.size() <= SweepTable.MAX_ROWS, "it holds over " + SweepTable.MAX_ROWS + " runs");
            }
        } catch (JacksonException e) {
            if (!runs.isEmpty()
                    || SavedCurves.isReport(document)
                    || (TELLTALE.stream().anyMatch(document::has) && !document.has("load"))) {
                String line = e.getLocation() == null
                        ? ""
                        : ", line " + e.getLocation().getLineNr();
                throw new BadInputException(
                        file + line + ": cannot read the report: "
                                + e.getOriginalMessage().lines().findFirst().orElse(""),
                        e);
            }
        } catch (BadInputException e) {
            throw e.at(file.toString());
        }
        return runs.isEmpty() ? Optional.empty() : Optional.of(ofRuns(file, runs));
    }

    private static List<ToolRun> runsIn(JsonNode document, Consumer<String> notes) {
        if (GuideLlmJson.recognises(document)) {
            return GuideLlmJson.read(document, notes);
        }
        if (GuideLlmRequests.recognises(document)) {
            return GuideLlmRequests.read(document, notes);
        }
        if (BenchServing.recognises(document)) {
            return List.of(BenchServing.read(document, notes));
        }
        if (InferencePerf.recognises(document)) {
            return List.of(InferencePerf.read(document, notes));
        }
        return AiPerf.recognises(document) ? List.of(AiPerf.read(document, notes)) : List.of();
    }
}
