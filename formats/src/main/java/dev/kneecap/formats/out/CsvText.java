package dev.kneecap.formats.out;

import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** CSV in which text stays text when a spreadsheet opens it. */
public final class CsvText {
    private static final CsvMapper CSV =
            CsvMapper.builder().enable(CsvWriteFeature.STRICT_CHECK_FOR_QUOTING).build();
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|\\s*[=+\\-@]");

    private CsvText() {}

    /** Writes rows, the header among them. A cell is a number, null for a blank, or anything else as its text. */
    public static void write(List<? extends List<? extends @Nullable Object>> rows, OutputStream out) {
        CSV.writeValue(
                out,
                rows.stream()
                        .map(row -> row.stream().map(CsvText::cell).toList())
                        .toList());
    }

    private static String cell(@Nullable Object value) {
        return switch (value) {
            case null -> "";
            case Double number
            when Double.isFinite(number) ->
                BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
            case Number number -> number.toString();
            default -> FORMULA.matcher(value.toString()).lookingAt() ? "'" + value : value.toString();
        };
    }
}
