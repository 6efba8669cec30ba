package dev.kneecap.formats.table;

import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import tools.jackson.core.JacksonException;

/**
 * How a CSV file is laid out, as its start shows.
 *
 * @param titleRows the records above the header
 * @param header the columns, up to the last one with a name
 */
record CsvLayout(char separator, int titleRows, Header header, NumberStyle numbers) {
    static final int MAX_TITLE_ROWS = 50;

    /** Tries each separator. The first row with the expected columns is the header. */
    static CsvLayout of(Path file, String sample, Table.Expected expected) {
        // A value that the end of the sample cut short could show the wrong decimal mark.
        int end = sample.length() < Table.SAMPLE_CHARS
                ? sample.length()
                : Math.max(sample.lastIndexOf('\n'), sample.lastIndexOf('\r')) + 1;
        List<CsvLayout> layouts = new ArrayList<>();
        List<String> widest = List.of();
        for (char separator : List.of(',', ';', '\t')) {
            List<List<String>> records = records(sample.substring(0, end), separator);
            long fullestAbove = 0;
            for (int i = 0; i < records.size() && i <= MAX_TITLE_ROWS; i++) {
                List<String> names = records.get(i).subList(0, CsvRecords.usedWidth(records.get(i)));
                // Under a row as full as itself, with no gap, a row is data that happens to hold a column's name.
                boolean couldBeHeader = filled(names) > fullestAbove;
                fullestAbove = names.isEmpty() ? 0 : Math.max(fullestAbove, filled(names));
                if (!couldBeHeader) {
                    continue;
                }
                // A row of numbers is no header, however many cells the wrong separator cuts it into.
                widest = worded(names) > worded(widest) || widest.isEmpty() ? names : widest;
                Header header = new Header(names);
                if (expected.isHeader().test(header)) {
                    CsvLayout layout = new CsvLayout(separator, i, header, new NumberStyle(separator == ','));
                    records.stream().skip(i + 1L).forEach(cells -> layout.learnNumbers(cells, expected));
                    layouts.add(layout);
                    break;
                }
            }
        }
        Header found = new Header(widest);
        return layouts.stream()
                .min(Comparator.comparingInt(CsvLayout::titleRows).thenComparingInt(layout -> -layout.width()))
                .orElseThrow(() -> expected.notIn(file, found));
    }

    int width() {
        return header.keys().size();
    }

    private void learnNumbers(List<String> cells, Table.Expected expected) {
        for (int i = 0; i < Math.min(width(), cells.size()); i++) {
            if (expected.isNumeric().test(header.keys().get(i))) {
                numbers.learn(cells.get(i));
            }
        }
    }

    private static long worded(List<String> cells) {
        return cells.stream()
                .filter(cell -> cell.chars().anyMatch(Character::isLetter))
                .count();
    }

    private static long filled(List<String> cells) {
        return cells.stream().filter(cell -> !cell.isBlank()).count();
    }

    static List<List<String>> records(String sample, char separator) {
        List<List<String>> records = new ArrayList<>();
        CsvRecords source = new CsvRecords(new StringReader(sample), separator);
        try {
            for (List<String> cells = source.next(); cells != null; cells = source.next()) {
                records.add(cells);
            }
            return records;
        } catch (JacksonException e) {
            // Quotes break under the wrong separator. A real fault is reported when its row is read.
            return records;
        }
    }
}
