package dev.kneecap.formats.out;

import java.util.regex.Pattern;

/** Text that a POSIX shell takes as one word, and does not act on. */
public final class ShellText {
    private static final Pattern PLAIN = Pattern.compile("[\\w.,:/=@+%-]+");

    private ShellText() {}

    public static String quoted(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
