package dev.kneecap.engine.analyze;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.kernel.KernelResults;
import dev.kneecap.formats.findings.ReportFile;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.sweep.SweepTable;
import dev.kneecap.reports.words.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Files of results, and how to read curves from them.
 *
 * @param files plain tables, Kneecap's own reports, or kernel results
 * @param headerByRole a table's headers for our column names
 * @param axis the knob, for a table that does not name it
 * @param sweeps the names of the curves to keep; empty keeps all
 */
public record CurveSource(
        List<Path> files,
        Map<String, String> headerByRole,
        @Nullable Axis axis,
        List<String> sweeps) {
    private static final int NAMES_SUGGESTED = 8;

    /** Tables, or reports, whose sweeps are all wanted and whose columns have our names. */
    public static CurveSource of(Path... files) {
        return new CurveSource(List.of(files), Map.of(), null, List.of());
    }

    public List<Findings> analyze(Latency latency, List<Slo> slos) {
        return read().parallelStream()
                .map(curve -> Findings.of(curve, shown(curve, latency), slos))
                .toList();
    }

    /** A kernel's batch sweep has no first token, so its default is the step time. */
    private static Latency shown(Curve curve, Latency asked) {
        boolean hasDefault = curve.resolve(Latency.DEFAULT).value() != null;
        return asked.equals(Latency.DEFAULT) && !hasDefault && curve.axis().equals(KernelResults.BATCH)
                ? KernelResults.STEP_TIME
                : asked;
    }

    /** The curves in the order of the files. Where files use the same name, it gets the file in front. */
    public List<Curve> read() {
        Map<Path, List<Curve>> byFile = new LinkedHashMap<>();
        files.forEach(file -> byFile.computeIfAbsent(file, this::readFile));
        Map<String, Long> filesUsing = byFile.values().stream()
                .flatMap(curves -> curves.stream().map(Curve::name).distinct())
                .collect(Collectors.groupingBy(name -> name, Collectors.counting()));

        List<Curve> wanted = new ArrayList<>();
        Set<String> names = new LinkedHashSet<>();
        byFile.forEach((file, curves) -> curves.forEach(curve -> {
            String name = filesUsing.getOrDefault(curve.name(), 0L) > 1 ? file + ": " + curve.name() : curve.name();
            names.addAll(List.of(name, curve.name()));
            if (sweeps.isEmpty() || sweeps.contains(name) || sweeps.contains(curve.name())) {
                wanted.add(new Curve(
                        name,
                        curve.axis(),
                        curve.origin(),
                        curve.throughputOrigin(),
                        curve.arrivals(),
                        curve.points()));
            }
        }));
        sweeps.forEach(sweep -> requireKnown(sweep, names));
        return wanted;
    }

    private List<Curve> readFile(Path file) {
        if (JmhFile.recognises(file)) {
            List<Curve> sweeps = JmhFile.read(file).batchSweeps(_ -> true);
            BadInputException.require(!sweeps.isEmpty(), file + ": no kernel was timed at three batch sizes or more");
            return sweeps;
        }
        List<Curve> curves = ReportFile.read(file).orElseGet(() -> SweepTable.read(file, headerByRole, axis));
        BadInputException.require(!curves.isEmpty(), file + ": the report has no curves");
        return curves;
    }

    private static void requireKnown(String sweep, Set<String> names) {
        if (names.contains(sweep)) {
            return;
        }
        List<String> alike = names.stream()
                .filter(name -> name.toLowerCase(Locale.ROOT).contains(sweep.toLowerCase(Locale.ROOT)))
                .toList();
        Collection<String> offered = alike.isEmpty() ? names : alike;
        throw new BadInputException("no sweep is named '" + sweep + "'; try "
                + offered.stream().limit(NAMES_SUGGESTED).map(Words::printable).collect(Collectors.joining(", "))
                + (offered.size() > NAMES_SUGGESTED ? ", or " + (offered.size() - NAMES_SUGGESTED) + " more" : ""));
    }
}
