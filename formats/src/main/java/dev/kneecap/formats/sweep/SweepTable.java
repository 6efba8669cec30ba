package dev.kneecap.formats.sweep;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.formats.table.Row;
import dev.kneecap.formats.table.Table;
import dev.kneecap.formats.table.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a plain table of measured points, one row a run, into curves. */
public final class SweepTable {
    public static final int MAX_ROWS = 100_000;

    /** Columns that say what was measured. Rows that differ in one are not one curve, unless the file says so. */
    private static final List<String> SETUP = List.of("model", "engine", "gpu", "gpus", "tp", "dtype");

    private static final List<String> LENGTHS = List.of("input_tokens", "output_tokens");

    /** Mean lengths wander from run to run, but not by this factor. */
    private static final double OTHER_WORKLOAD = 1.5;

    private SweepTable() {}

    public static boolean recognises(String sample, Map<String, String> headerByRole) {
        return Table.hasHeader(sample, new SweepColumns(headerByRole, _ -> {}).expected());
    }

    /** The axis that goes by this name, or by another for it, such as {@code qps}. */
    public static Axis axis(String name) {
        return SweepColumns.axis(name);
    }

    /**
     * The file's sweeps, in the order of their first rows.
     *
     * @param headerByRole the file's headers for our column names, as in {@code load -> offered_rps}
     * @param axis the knob of the sweeps for which the file names none
     * @param notes told of each impossible latency, which is left out
     */
    public static List<Sweep> read(
            Path file, Map<String, String> headerByRole, @Nullable Axis axis, Consumer<String> notes) {
        SweepColumns columns = new SweepColumns(headerByRole, notes);
        List<SweepRow> rows = new ArrayList<>();
        try (Table table = Table.open(file, columns.expected())) {
            for (Row row = table.next(); row != null; row = table.next()) {
                if (rows.size() == MAX_ROWS) {
                    throw row.fault("a sweep table holds at most " + MAX_ROWS + " rows, one for each run");
                }
                rows.add(columns.read(row));
            }
        }
        BadInputException.require(!rows.isEmpty(), file + ": the table has no rows");
        Axis unstated =
                axis == null ? columns.axisOfLoadHeader(rows.getFirst().source().header()) : axis;
        if (rows.stream().allMatch(row -> row.sweep() == null)) {
            Axis knob = axisOf(rows, unstated);
            requireOneSetup(rows, knob);
            return List.of(sweep(TextFile.stem(file), knob, rows));
        }
        Map<String, List<SweepRow>> sweeps = new LinkedHashMap<>();
        for (SweepRow row : rows) {
            sweeps.computeIfAbsent(row.source().required("sweep", row.sweep()), _ -> new ArrayList<>())
                    .add(row);
        }
        return sweeps.entrySet().stream()
                .map(sweep -> sweep(sweep.getKey(), axisOf(sweep.getValue(), unstated), sweep.getValue()))
                .toList();
    }

    private static Axis axisOf(List<SweepRow> rows, Axis unstated) {
        Axis named = null;
        for (SweepRow row : rows) {
            Axis axis = row.axis();
            if (named != null && axis != null && !axis.equals(named)) {
                throw row.source()
                        .fault("the axis is " + Row.quote(axis.name()) + ", but earlier rows of the sweep have "
                                + Row.quote(named.name()) + "; give each axis its own name in a 'sweep' column");
            }
            named = named == null ? axis : named;
        }
        return named == null ? unstated : named;
    }

    private static void requireOneSetup(List<SweepRow> rows, Axis axis) {
        Map<String, String> setup = new HashMap<>();
        Map<List<Object>, Double> lengths = new HashMap<>();
        String why = "differs from earlier rows, so these are not one curve; name each curve in a 'sweep' column";
        for (SweepRow row : rows) {
            for (String key : SETUP) {
                String value = row.source().text(key);
                if (value != null
                        && !key.equals(axis.name())
                        && !setup.computeIfAbsent(key, _ -> value).equalsIgnoreCase(value)) {
                    throw row.source().fault(key, why);
                }
            }
            for (String key : LENGTHS) {
                Double tokens = row.source().quantity(key);
                if (tokens != null) {
                    double first = lengths.computeIfAbsent(List.of(key, row.load()), _ -> tokens);
                    if (Math.max(first, tokens) > OTHER_WORKLOAD * Math.min(first, tokens)) {
                        throw row.source().fault(key, why);
                    }
                }
            }
        }
    }

    private static Sweep sweep(String name, Axis axis, List<SweepRow> rows) {
        for (SweepRow row : rows) {
            if (row.load() == 0 && !axis.isServerSetting()) {
                throw row.source().fault("the load must be above zero; write Infinity for an unthrottled run");
            }
        }
        // Measured and derived throughputs never share a curve: the step between them would look like a bend.
        boolean closedLoop = axis.equals(Axis.CONCURRENCY);
        boolean derived = rows.stream().allMatch(row -> row.throughput() == null)
                && rows.stream().anyMatch(row -> row.derivedThroughput(closedLoop) != null);
        List<Trial> runs = rows.stream()
                .map(row -> row.trial(derived ? row.derivedThroughput(closedLoop) : row.throughput()))
                .toList();
        Origin stated = rows.getFirst().origin();
        Origin origin = stated == null ? Origin.MEASURED : stated;
        // Kneecap has judged its own runs already, from their requests.
        boolean judged = stated != null && rows.getFirst().source().header().has("caveats");
        List<Trial> trials = axis.equals(Axis.RATE) && !judged ? ServedRates.judged(runs, false) : runs;

        Map<String, String> server = new HashMap<>();
        SETUP.stream()
                .filter(key -> !key.equals(axis.name()))
                .forEach(key -> server.computeIfAbsent(key, rows.getFirst().source()::text));
        var curve = new Curve(name, axis, origin, derived ? Origin.DERIVED : origin, null, Repeats.averaged(trials));
        return new Sweep(curve, new Setup(server, Map.of()), trials);
    }
}
