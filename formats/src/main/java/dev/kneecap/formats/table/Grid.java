package dev.kneecap.formats.table;

import dev.kneecap.analysis.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** The cells of a small CSV file that is not one header over its rows, such as one with three header rows. */
public final class Grid {

    private final List<List<String>> rows = new ArrayList<>();
    private final NumberStyle numbers;

    /** From the row whose first cell is {@code corner}, the text after which shows the separator. */
    private Grid(Path file, char separator, String corner) {

        numbers = new NumberStyle(separator == ',');
        try (TextFile text = TextFile.open(file)) {
            var records = new CsvRecords(text, separator);
            int margin = 0;
            // The limit on a row's length is never started again, so it bounds the whole file.
            for (List<String> cells = records.next(); cells != null; cells = records.next()) {
                margin = rows.isEmpty() ? margin(cells) : margin;
                if (CsvRecords.usedWidth(cells) > margin && (!rows.isEmpty() || isCorner(cells, corner))) {
                    rows.add(cells.subList(margin, CsvRecords.usedWidth(cells)).stream()
                            .map(String::strip)
                            .toList());
                }
            }
        } catch (JacksonException e) {
            throw new BadInputException(file + ": a quoted value does not end at the end of its cell", e);
        }
        rows.forEach(cells -> cells.forEach(numbers::learn));
    }

    /** The file's rows from the first that starts with this cell, if its sample has such a row. */
    public static Optional<Grid> from(Path file, String sample, String corner) {
        return Stream.of(',', ';', '\t')
                .filter(separator -> CsvLayout.records(sample, separator).stream()
                        .limit(CsvLayout.MAX_TITLE_ROWS)
                        .anyMatch(cells -> isCorner(cells, corner)))
                .findFirst()
                .map(separator -> new Grid(file, separator, corner));
    }

    private static boolean isCorner(List<String> cells, String corner) {
        return CsvRecords.usedWidth(cells) > margin(cells) + 1
                && Header.key(cells.get(margin(cells))).equals(Header.key(corner));
    }

    /** The empty columns to the left of the table. */
    private static int margin(List<String> cells) {
        return (int) cells.stream().takeWhile(String::isBlank).count();
    }

    /** Without empty rows, padding, or the blank cells at the end of a row. */
    public List<List<String>> rows() {
        return rows;
    }

    /** Null for a blank cell. */
    public @Nullable Double number(String cell) {
        try {
            return cell.isEmpty() || cell.equalsIgnoreCase("n/a")
                    ? null
                    : numbers.read(cell, false).doubleValue();
        } catch (BadInputException e) {
            throw new BadInputException(Row.quote(cell) + " " + e.getMessage(), e);
        }
    }
}
