package dev.kneecap.formats.table;

import dev.kneecap.analysis.BadInputException;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How one file writes numbers. A value such as 1,234 is read only once another value has shown the decimal mark. */
final class NumberStyle {
    private static final int MAX_CHARS = 100;

    private enum Mark {
        POINT('.', ','),
        COMMA(',', '.');

        private final char decimal;
        private final char thousands;

        Mark(char decimal, char thousands) {
            this.decimal = decimal;
            this.thousands = thousands;
        }

        BigDecimal read(String number) {
            StringBuilder plain = new StringBuilder();
            number.chars()
                    .filter(c -> c != thousands && c != ' ' && c != '\'')
                    .forEach(c -> plain.append(c == decimal ? '.' : (char) c));
            return new BigDecimal(plain.toString());
        }
    }

    private static final Pattern WITH_POINT = form(Mark.POINT);
    private static final Pattern WITH_COMMA = form(Mark.COMMA);

    private final boolean pointIsStandard;
    private @Nullable Mark mark;
    private String evidence = "";

    /** @param pointIsStandard whether 1.234 is a fraction unless shown otherwise, as in comma-separated files */
    NumberStyle(boolean pointIsStandard) {
        this.pointIsStandard = pointIsStandard;
    }

    private static Pattern form(Mark mark) {
        String plain = "(?:\\d+D?\\d*|D\\d+)(?:[eE][+-]?\\d{1,3})?";
        String grouped = "[1-9]\\d{0,2}(?:[T ']\\d{3})+(?:D\\d*)?";
        return Pattern.compile(("[+-]?(?:" + plain + "|" + grouped + ")")
                .replace("D", "[" + mark.decimal + "]")
                .replace('T', mark.thousands));
    }

    /** Takes the decimal mark from the first value that can be read in only one way. */
    void learn(String text) {
        if (mark == null) {
            List<Mark> marks = marksThatFit(plain(text));
            if (marks.size() == 1) {
                mark = marks.getFirst();
                evidence = text;
            }
        }
    }

    /**
     * The message of a refusal goes on from the value: "'1,234' could be ...".
     *
     * @param isCount whether the value must be whole, which settles 1,234 though not 1,000
     */
    BigDecimal read(String text, boolean isCount) {
        if (text.length() <= MAX_CHARS && isDigits(text)) {
            return new BigDecimal(text);
        }
        learn(text);
        String number = plain(text);
        List<Mark> marks = marksThatFit(number);
        BadInputException.require(!marks.isEmpty(), "is not a number; write the number alone, without a unit");
        if (mark != null) {
            if (!marks.contains(mark)) {
                throw new BadInputException("does not go with " + Row.quote(evidence)
                        + " in the same file; use one decimal mark throughout");
            }
            return mark.read(number);
        }
        BigDecimal withPoint = Mark.POINT.read(number);
        BigDecimal withComma = Mark.COMMA.read(number);
        if (withPoint.compareTo(withComma) == 0 || (pointIsStandard && !number.contains(","))) {
            return withPoint;
        }
        if (isCount && withPoint.min(withComma).stripTrailingZeros().scale() > 0 && withPoint.signum() > 0) {
            mark = withPoint.compareTo(withComma) > 0 ? Mark.POINT : Mark.COMMA;
            evidence = text;
            return mark.read(number);
        }
        String fraction = withPoint.min(withComma).toPlainString();
        String whole = withPoint.max(withComma).toPlainString();
        throw new BadInputException("could be " + fraction + " or " + whole
                + ", and no other number shows the decimal mark; write " + fraction + "0 or " + whole);
    }

    private static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return !text.isEmpty();
    }

    /** Turns no-break spaces and full-width digits into ordinary ones. */
    private static String plain(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFKC).strip();
    }

    private static List<Mark> marksThatFit(String number) {
        List<Mark> marks = new ArrayList<>(2);
        if (number.length() <= MAX_CHARS && WITH_POINT.matcher(number).matches()) {
            marks.add(Mark.POINT);
        }
        if (number.length() <= MAX_CHARS && WITH_COMMA.matcher(number).matches()) {
            marks.add(Mark.COMMA);
        }
        return marks;
    }
}
