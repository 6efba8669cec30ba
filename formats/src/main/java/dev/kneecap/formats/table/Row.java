package dev.kneecap.formats.table;

import dev.kneecap.analysis.BadInputException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** One row of a table. Columns are named by {@link Header#key}; a blank cell and an absent column are both null. */
public final class Row {
    private static final Set<String> NO_VALUE = Set.of("n/a", "na", "null", "-");
    private static final Pattern LIST_MARKS = Pattern.compile("[\\[\\],;\\s]+");
    private static final int MAX_QUOTED_CHARS = 60;
    private static final int MAX_EXPONENT = 400;

    private final TextFile file;
    private final long line;
    private final Header header;
    private final List<JsonNode> cells;
    private final NumberStyle numbers;

    Row(TextFile file, long line, Header header, List<JsonNode> cells, NumberStyle numbers) {
        this.file = file;
        this.line = line;
        this.header = header;
        this.cells = cells;
        this.numbers = numbers;
    }

    /** The line on which the row starts, from 1. */
    public long line() {
        return line;
    }

    /** In JSON each row has its own columns. Neighbouring rows with the same columns share one header object. */
    public Header header() {
        return header;
    }

    /** The cell as it is, with any nesting and padding; a missing node if there is no such column. */
    public JsonNode json(String key) {
        Integer index = header.indexOf(key);
        if (index == null) {
            return MissingNode.getInstance();
        }
        if (header.isRepeated(key)) {
            throw fault("two columns are named " + quote(header.name(key)) + "; rename or remove one");
        }
        return cells.get(index);
    }

    /** The cell without its padding. */
    public @Nullable String text(String key) {
        JsonNode cell = json(key);
        if (cell.isContainer()) {
            throw fault(key, "is a list or an object, where a single value belongs");
        }
        String text =
                cell.isNull() || cell.isMissingNode() ? "" : cell.asString().strip();
        return text.isEmpty() ? null : text;
    }

    /** A finite number, with every digit that the file gives. */
    public @Nullable BigDecimal decimal(String key) {
        return decimal(key, false);
    }

    private @Nullable BigDecimal decimal(String key, boolean isCount) {
        JsonNode cell = json(key);
        BigDecimal value = cell.isBigDecimal() || cell.isIntegralNumber() ? cell.decimalValue() : parse(key, isCount);
        if (value != null
                && (Math.abs((long) value.scale()) > MAX_EXPONENT || Double.isInfinite(value.doubleValue()))) {
            throw fault(key, "is out of range");
        }
        return value;
    }

    private @Nullable BigDecimal parse(String key, boolean isCount) {
        String text = text(key);
        if (text == null || NO_VALUE.contains(text.toLowerCase(Locale.ROOT))) {
            return null;
        }
        try {
            return numbers.read(text, isCount);
        } catch (BadInputException e) {
            throw fault(key, String.valueOf(e.getMessage()));
        }
    }

    /** A finite number that is not negative, as every measurement is. */
    public @Nullable Double quantity(String key) {
        BigDecimal value = decimal(key);
        if (value != null && value.signum() < 0) {
            throw fault(key, "cannot be negative; correct it, or leave it blank if it was not measured");
        }
        return value == null ? null : value.doubleValue();
    }

    /** A whole number from 0 to {@code max}. */
    public @Nullable Integer count(String key, int max) {
        BigDecimal cell = decimal(key, true);
        if (cell == null) {
            return null;
        }
        double value = cell.doubleValue();
        if (value < 0 || value > max || value != Math.rint(value)) {
            throw fault(key, "must be a whole number from 0 to " + max);
        }
        return (int) value;
    }

    /** A list of whole numbers that are not negative: a JSON array, or text such as {@code [1, 2]}. Empty if blank. */
    public List<Long> ids(String key) {
        JsonNode cell = json(key);
        Stream<String> items = cell.isArray()
                ? cell.valueStream().map(item -> item.isContainer() ? "nested" : item.asString())
                : Stream.ofNullable(text(key))
                        .flatMap(LIST_MARKS::splitAsStream)
                        .filter(item -> !item.isEmpty());
        try {
            List<Long> ids =
                    items.map(item -> new BigDecimal(item).longValueExact()).toList();
            if (ids.stream().allMatch(id -> id >= 0)) {
                return ids;
            }
        } catch (NumberFormatException | ArithmeticException e) {
            // Refused below, like a negative id.
        }
        throw fault(key, "must be a list of whole numbers from 0, as in [0, 1, 2]");
    }

    /** The value read from a column, which must not be blank. */
    public <T> T required(String key, @Nullable T value) {
        if (value == null) {
            throw fault("column " + quote(header.name(key)) + " has no value; fill it in or remove the row");
        }
        return value;
    }

    public BadInputException fault(String why) {
        return new BadInputException(file.place(line) + ": " + why);
    }

    /** A fault in one cell. {@code why} goes on from the cell's value, as in "is not a number". */
    public BadInputException fault(String key, String why) {
        JsonNode cell = json(key);
        String value = quote(cell.isValueNode() ? cell.asString() : cell.toString());
        return new BadInputException(
                file.place(line) + ", column " + quote(header.name(key)) + ": " + value + " " + why);
    }

    /** A file's text as a message shows it: short, and with nothing that a terminal would obey. */
    public static String quote(String text) {
        String start = text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text;
        return "'" + start.replaceAll("[\\p{Cc}\\p{Cf}]", "?") + "'";
    }
}
