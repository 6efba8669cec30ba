package dev.kneecap.load.client.reply;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Steps through the common forms of JSON in a range of bytes. At anything else it declines: it jumps to the end, where
 * every loop over it stops, and {@link #isCleanEnd} is false.
 */
class JsonCursor {
    static final int OTHER_KEY = -1;

    private static final int END = -1;
    private static final int MAX_DEPTH = 16;
    /** Such a number is below the largest count that is accepted. */
    private static final int MAX_COUNT_DIGITS = 8;

    private static final int MAX_NUMBER_DIGITS = 30;
    private static final int MAX_KEY_BYTES = 1000;
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";
    private static final byte[] NULL = ascii("null");
    private static final byte[] TRUE = ascii("true");
    private static final byte[] FALSE = ascii("false");

    /** The keys of an object that matter. */
    static final class Keys {
        private final byte[][] names;

        Keys(String... names) {
            this.names = Arrays.stream(names).map(JsonCursor::ascii).toArray(byte[][]::new);
        }
    }

    private byte[] bytes = {};
    private int at;
    private int end;
    private boolean declined;

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    final void start(byte[] source, int from, int to) {
        bytes = source;
        at = from;
        end = to;
        declined = false;
    }

    final boolean isCleanEnd() {
        return peek() == END && !declined;
    }

    final void declineUnless(boolean usual) {
        if (!usual) {
            declined = true;
            at = end;
        }
    }

    /** The next byte that is not a space. */
    private int peek() {
        while (at < end && bytes[at] == ' ') {
            at++;
        }
        return at < end ? bytes[at] & 0xFF : END;
    }

    private boolean take(char expected) {
        boolean found = peek() == expected;
        at += found ? 1 : 0;
        return found;
    }

    final boolean take(byte[] word) {
        boolean found = peek() == word[0] && end - at >= word.length && matches(word, at);
        at += found ? word.length : 0;
        return found;
    }

    private boolean matches(byte[] word, int from) {
        return Arrays.equals(bytes, from, from + word.length, word, 0, word.length);
    }

    final boolean takeNull() {
        return take(NULL);
    }

    /** Enters an object or an array, and says whether it has a member. */
    final boolean open(char opener, char closer) {
        declineUnless(take(opener));
        return !declined && !take(closer);
    }

    /** Says whether another member follows, and leaves the object or array if not. */
    final boolean next(char closer) {
        if (take(',')) {
            return true;
        }
        declineUnless(take(closer));
        return false;
    }

    /** The key's place among {@code keys}, or {@link #OTHER_KEY}. */
    final int key(Keys keys) {
        var _ = peek();
        int from = at + 1;
        int length = skipKey();
        for (int index = 0; index < keys.names.length && !declined; index++) {
            if (keys.names[index].length == length && matches(keys.names[index], from)) {
                return index;
            }
        }
        return OTHER_KEY;
    }

    private int skipKey() {
        int length = skipPlainString();
        declineUnless(length < MAX_KEY_BYTES && take(':'));
        return length;
    }

    /** Passes a string that has no escape, and returns its length. */
    final int skipPlainString() {
        declineUnless(take('"'));
        int from = at;
        declineUnless(skipRun() == '"');
        return at - from - 1;
    }

    /** Passes a string's ordinary bytes and the one that ends them, which it returns. */
    private int skipRun() {
        for (int index = at; index < end; index++) {
            int next = bytes[index] & 0xFF;
            if (next == '"' || next == '\\' || next < ' ') {
                at = index + 1;
                return next;
            }
        }
        declineUnless(false);
        return END;
    }

    /** A string; null reads as an empty one. */
    final String string() {
        if (!take('"')) {
            declineUnless(takeNull());
            return "";
        }
        int from = at;
        int stop = skipRun();
        return stop == '"' ? run(from) : escapedString(from, stop);
    }

    private String run(int from) {
        return new String(bytes, from, at - from - 1, StandardCharsets.UTF_8);
    }

    private String escapedString(int firstFrom, int firstStop) {
        var text = new StringBuilder();
        int from = firstFrom;
        int stop = firstStop;
        while (stop == '\\') {
            text.append(run(from)).append(escape());
            from = at;
            stop = skipRun();
        }
        declineUnless(stop == '"');
        return declined ? "" : text.append(run(from)).toString();
    }

    private char escape() {
        int kind = at < end ? bytes[at++] : END;
        if (kind != 'u') {
            int index = ESCAPES.indexOf(kind);
            declineUnless(index >= 0);
            return ESCAPED.charAt(Math.max(0, index));
        }
        int unit = 0;
        for (int place = 0; place < 4; place++) {
            int digit = at < end ? Character.digit(bytes[at++], 16) : END;
            declineUnless(digit >= 0);
            unit = 16 * unit + digit;
        }
        return (char) unit;
    }

    final int smallInteger() {
        var _ = peek();
        int from = at;
        skipInteger();
        declineUnless(at - from <= MAX_COUNT_DIGITS);
        int value = 0;
        for (int index = from; index < at && !declined; index++) {
            value = 10 * value + bytes[index] - '0';
        }
        return value;
    }

    final void skipValue(int depth) {
        declineUnless(depth < MAX_DEPTH);
        switch (peek()) {
            case '"' -> {
                at++;
                int stop = skipRun();
                for (; stop == '\\'; stop = skipRun()) {
                    var _ = escape();
                }
                declineUnless(stop == '"');
            }
            case '{', '[' -> skipMembers(depth);
            case 'n' -> declineUnless(take(NULL));
            case 't' -> declineUnless(take(TRUE));
            case 'f' -> declineUnless(take(FALSE));
            default -> skipNumber();
        }
    }

    private void skipMembers(int depth) {
        boolean object = peek() == '{';
        char closer = object ? '}' : ']';
        for (boolean more = open(object ? '{' : '[', closer); more; more = next(closer)) {
            if (object) {
                var _ = skipKey();
            }
            skipValue(depth + 1);
        }
    }

    private void skipNumber() {
        var _ = takeAdjacent('-');
        skipInteger();
        if (takeAdjacent('.')) {
            skipDigits(MAX_NUMBER_DIGITS);
        }
        if (takeAdjacent('e') || takeAdjacent('E')) {
            var _ = takeAdjacent('-') || takeAdjacent('+');
            skipDigits(2);
        }
    }

    private void skipInteger() {
        if (!takeAdjacent('0')) {
            skipDigits(MAX_NUMBER_DIGITS);
        }
    }

    private void skipDigits(int most) {
        int from = at;
        while (at < end && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        declineUnless(at > from && at - from <= most);
    }

    private boolean takeAdjacent(char expected) {
        boolean found = at < end && bytes[at] == expected;
        at += found ? 1 : 0;
        return found;
    }
}
