package dev.kneecap.formats.table;

import dev.kneecap.analysis.BadInputException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV, JSON Lines or JSON array file, streamed. The content, not the name, tells which it is. */
public abstract sealed class Table implements AutoCloseable permits CsvTable, JsonTable {
    /** How much of a file is looked at for its format, header and decimal mark. */
    static final int SAMPLE_CHARS = 256 * 1024;

    /** A comment or code fence on top is still taken for JSON, so that the refusal points at that line. */
    private static final Pattern JSON_START = Pattern.compile("\\s*+(?:(?:```|//).*+\\s++)?(?:\\{|\\[\\s*[{\\[\\]\"])");

    /**
     * What a reader looks for, which is how the header is told from the titles above it.
     *
     * @param columns the columns that are needed, in words, for the message when they are not there
     * @param isHeader whether a row of names has those columns
     * @param isNumeric whether the column with this key is read as numbers; only those can show the decimal mark
     */
    public record Expected(String columns, Predicate<Header> isHeader, Predicate<String> isNumeric) {
        BadInputException notIn(Path file, Header found) {
            return new BadInputException(file + ": expected " + columns + ", but found the columns " + found);
        }
    }

    final TextFile file;

    Table(TextFile file) {
        this.file = file;
    }

    public static Table open(Path path, Expected expected) {
        TextFile file = TextFile.open(path);
        try {
            String sample = file.peek(SAMPLE_CHARS);
            BadInputException.require(!sample.isBlank(), path + ": the file is empty");
            return isJson(sample)
                    ? new JsonTable(file, expected)
                    : new CsvTable(file, CsvLayout.of(path, sample, expected));
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** The start of a file, by which its format is told. */
    public static String sample(Path path) {
        try (TextFile file = TextFile.open(path)) {
            return file.peek(SAMPLE_CHARS);
        }
    }

    /** Whether the file starts as UTF-8 text. */
    public static boolean isText(Path path) {
        try {
            return !sample(path).isBlank();
        } catch (BadInputException e) {
            if (e.getCause() instanceof CharacterCodingException) {
                return false;
            }
            throw e;
        }
    }

    public static boolean isJson(String sample) {
        return JSON_START.matcher(sample).lookingAt();
    }

    /** Whether a file that starts so is a table with the expected columns. */
    public static boolean hasHeader(String sample, Expected expected) {
        if (isJson(sample)) {
            return expected.isHeader().test(JsonTable.firstHeader(sample));
        }
        try {
            var _ = CsvLayout.of(Path.of(""), sample, expected);
            return true;
        } catch (BadInputException _) {
            return false;
        }
    }

    /** The next row that is not empty, or null after the last. */
    public abstract @Nullable Row next();

    @Override
    public void close() {
        file.close();
    }
}
