package dev.kneecap.cli;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.engine.analyze.CurveSource;
import dev.kneecap.formats.results.ReadOptions;
import dev.kneecap.reports.words.Words;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how to read curves from files, for every command that reads them. */
final class SourceOptions {
    @Option(names = "--sweep", paramLabel = "NAME", description = "Keep only this sweep. Repeatable.")
    private List<String> sweeps = new ArrayList<>();

    @Option(
            names = "--axis",
            paramLabel = "NAME",
            description =
                    "What was swept, where the files do not say: rate, concurrency, burst, or a server setting such as "
                            + "max_num_seqs. A setting's value is the label of that name, or else the one number in which the files' names differ.")
    private @Nullable String axis;

    @Option(
            names = "--load-from",
            paramLabel = "WHERE",
            description =
                    "Where each file's value on that axis is: a pattern for its path, such as 'seqs{}.json', or the key of a label.")
    private @Nullable String loadFrom;

    @Option(
            names = "--merge",
            description =
                    "Take the files as runs of one server, whatever their names and labels. Workloads still stay apart.")
    private boolean merge;

    @Option(
            names = "--column",
            paramLabel = "ROLE=HEADER",
            description = "Read one of a table's columns from another header, as in load=qps. Repeatable.")
    private Map<String, String> headerByRole = new LinkedHashMap<>();

    CurveSource of(List<Path> files) {
        return new CurveSource(
                files, new ReadOptions(headerByRole, axis == null ? null : new Axis(axis), loadFrom, merge), sweeps);
    }

    static void printNotes(Results results, PrintWriter err) {
        results.notes().forEach(note -> err.println("kneecap: note: " + Words.printable(note)));
        err.flush();
    }
}
