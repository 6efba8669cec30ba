package dev.kneecap.engine.analyze;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.formats.results.ReadOptions;
import dev.kneecap.formats.results.ResultReader;
import dev.kneecap.reports.words.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Files of results, and how to read curves from them.
 *
 * @param files files or folders: Kneecap's own reports, other tools' results, or plain tables
 * @param sweeps the names of the curves to keep; empty keeps all
 */
public record CurveSource(List<Path> files, ReadOptions options, List<String> sweeps) {
    private static final int NAMES_SUGGESTED = 8;

    /**
     * @param headerByRole a table's headers for our column names
     * @param axis the knob, where the files do not name it
     */
    public CurveSource(List<Path> files, Map<String, String> headerByRole, @Nullable Axis axis, List<String> sweeps) {
        this(files, new ReadOptions(headerByRole, axis, null, false), sweeps);
    }

    /** Files whose sweeps are all wanted, and which say all that is needed. */
    public static CurveSource of(Path... files) {
        return new CurveSource(List.of(files), ReadOptions.NONE, List.of());
    }

    public List<Findings> analyze(Latency latency, List<Slo> slos) {
        return analyze(results().sweeps(), latency, slos);
    }

    public static List<Findings> analyze(List<Sweep> sweeps, Latency latency, List<Slo> slos) {
        return sweeps.parallelStream()
                .map(sweep -> Findings.of(sweep.curve(), shown(sweep.curve(), latency), slos))
                .toList();
    }

    /** A kernel's batch sweep has no first token, so its default is the step time. */
    private static Latency shown(Curve curve, Latency asked) {
        boolean hasDefault = curve.resolve(Latency.DEFAULT).value() != null;
        return asked.equals(Latency.DEFAULT) && !hasDefault && curve.axis().equals(KernelResults.BATCH)
                ? KernelResults.STEP_TIME
                : asked;
    }

    /** The curves alone. */
    public List<Curve> read() {
        return results().sweeps().stream().map(Sweep::curve).toList();
    }

    /** The curves in the order of the files, with what the files say of them, and of what was left out. */
    public Results results() {
        Results all = ResultReader.read(files, options);
        sweeps.forEach(wanted -> requireKnown(wanted, all.sweeps()));
        return new Results(
                all.sweeps().stream()
                        .filter(sweep -> sweeps.isEmpty() || sweeps.stream().anyMatch(wanted -> goesBy(sweep, wanted)))
                        .toList(),
                all.notes());
    }

    /** A name may have been given its file in front, or what sets it apart behind. */
    private static boolean goesBy(Sweep sweep, String wanted) {
        return sweep.name().equals(wanted)
                || sweep.name().endsWith(": " + wanted)
                || sweep.name().startsWith(wanted + " (");
    }

    private static void requireKnown(String wanted, List<Sweep> known) {
        if (known.stream().anyMatch(sweep -> goesBy(sweep, wanted))) {
            return;
        }
        List<String> names = known.stream().map(Sweep::name).toList();
        List<String> alike = names.stream()
                .filter(name -> name.toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT)))
                .toList();
        List<String> offered = alike.isEmpty() ? names : alike;
        throw new BadInputException("no sweep is named '" + wanted + "'; try "
                + offered.stream().limit(NAMES_SUGGESTED).map(Words::printable).collect(Collectors.joining(", "))
                + (offered.size() > NAMES_SUGGESTED ? ", or " + (offered.size() - NAMES_SUGGESTED) + " more" : ""));
    }
}
