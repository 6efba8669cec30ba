package dev.kneecap.formats.table;

import dev.kneecap.analysis.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** The rows under a CSV file's header. */
final class CsvTable extends Table {
    private static final Pattern TOTAL =
            Pattern.compile("(?:(?:grand )?totals?|sum|average):?", Pattern.CASE_INSENSITIVE);

    private final CsvLayout layout;
    private final CsvRecords records;
    private final Matcher total = TOTAL.matcher("");
    private final int headerCells;
    private int firstRowCells;
    private long line;
    private @Nullable Row totalsRow;
    private String lastLabel = "";

    CsvTable(TextFile file, CsvLayout layout) {
        super(file);
        this.layout = layout;
        records = new CsvRecords(file, layout.separator());
        for (int i = 0; i < layout.titleRows(); i++) {
            nextRecord();
        }
        headerCells = Objects.requireNonNull(nextRecord()).size();
    }

    @Override
    public @Nullable Row next() {
        for (List<String> cells = nextRecord(); cells != null; cells = nextRecord()) {
            if (CsvRecords.usedWidth(cells) > 0) {
                return row(cells);
            }
        }
        if (totalsRow != null) {
            throw totalsRow.fault(Row.quote(lastLabel) + " looks like a row of totals, not of data; remove it");
        }
        return null;
    }

    private Row row(List<String> cells) {
        List<JsonNode> values = new ArrayList<>(cells.size());
        for (String cell : cells) {
            values.add(StringNode.valueOf(cell));
        }
        Row row = new Row(file, line, layout.header(), values, layout.numbers());
        firstRowCells = firstRowCells == 0 ? cells.size() : firstRowCells;
        // Blank cells past the header are harmless only if rows have them alike; otherwise a value has been split.
        boolean regular = cells.size() <= headerCells || cells.size() == firstRowCells;
        if (!regular || cells.size() < layout.width() || CsvRecords.usedWidth(cells) > layout.width()) {
            throw row.fault(
                    Row.quote(String.join(String.valueOf(layout.separator()), cells)) + " has " + cells.size()
                            + (cells.size() == 1 ? " cell" : " cells") + ", but the header has " + layout.width()
                            + "; give every row a cell for each column, and put quotes around a value that holds the separator");
        }
        String label = cells.getFirst();
        totalsRow = total.reset(label).matches() && !label.equals(lastLabel) ? row : null;
        lastLabel = label;
        return row;
    }

    private @Nullable List<String> nextRecord() {
        line = records.nextLine();
        file.startRow(line);
        try {
            return records.next();
        } catch (JacksonException e) {
            throw new BadInputException(
                    file.place(line) + ": a quoted value does not end at the end of its cell; close the quote,"
                            + " and double any quote inside it",
                    e);
        }
    }
}
