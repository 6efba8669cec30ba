package dev.kneecap.formats.table;

import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.FormatSchema;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.dataformat.csv.CsvFactory;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/** Splits text into records of cells, and counts the lines that they take. */
final class CsvRecords {
    /** A factory and no mapper, which would take longer to start than a small table takes to analyse. */
    private static final CsvFactory CSV =
            CsvFactory.builder().enable(CsvReadFeature.TRIM_SPACES).build();

    private final JsonParser parser;
    private long nextLine = 1;

    CsvRecords(Reader text, char separator) {
        CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(separator);
        parser = CSV.createParser(
                new ObjectReadContext.Base() {
                    @Override
                    public FormatSchema getSchema() {
                        return schema;
                    }
                },
                text);
    }

    long nextLine() {
        return nextLine;
    }

    @Nullable
    List<String> next() {
        if (parser.nextToken() != JsonToken.START_ARRAY) {
            return null;
        }
        List<String> cells = new ArrayList<>();
        long lines = 1;
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            String cell = parser.getString();
            cells.add(cell);
            for (int at = cell.indexOf('\n'); at >= 0; at = cell.indexOf('\n', at + 1)) {
                lines++;
            }
        }
        nextLine += lines;
        return cells;
    }

    /** The number of cells up to the last one that is not blank. */
    static int usedWidth(List<String> cells) {
        int width = cells.size();
        while (width > 0 && cells.get(width - 1).isBlank()) {
            width--;
        }
        return width;
    }
}
