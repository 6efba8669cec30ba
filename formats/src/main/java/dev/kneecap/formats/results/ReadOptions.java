package dev.kneecap.formats.results;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.formats.sweep.SweepTable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of files that do not say it themselves.
 *
 * @param headerByRole a table's headers for our column names
 * @param axis the knob, where the files do not name it
 * @param loadFrom where its value is: a pattern for the path, such as {@code seqs{}.json}, or the key of a label
 * @param merge whether all files are of one server, whatever their names and labels
 */
public record ReadOptions(
        Map<String, String> headerByRole,
        @Nullable Axis axis,
        @Nullable String loadFrom,
        boolean merge) {
    public static final ReadOptions NONE = new ReadOptions(Map.of(), null, null, false);

    public ReadOptions {
        axis = axis == null ? null : SweepTable.axis(axis.name());
    }
}
