package dev.kneecap.formats.table;

import dev.kneecap.analysis.BadInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A UTF-8 file read row by row, in bounded memory. Whatever goes wrong is reported as bad input, with its place. */
public final class TextFile extends Reader {
    /** About two million tokens of text, so more than the longest prompt. */
    public static final int MAX_ROW_CHARS = 8_000_000;

    private static final int BYTE_ORDER_MARK = 0xFEFF;

    private final Path path;
    private final BufferedReader text;
    private long rowLine = 1;
    private long rowChars;

    private TextFile(Path path) throws IOException {
        this.path = path;
        text = Files.newBufferedReader(path);
        try {
            text.mark(1);
            if (text.read() != BYTE_ORDER_MARK) {
                text.reset();
            }
        } catch (IOException e) {
            text.close();
            throw e;
        }
    }

    public static TextFile open(Path path) {
        try {
            return new TextFile(path);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    /** A file's name without its extension. */
    public static String stem(Path file) {
        return String.valueOf(file.getFileName()).replaceFirst("(?<=.)\\.\\w+$", "");
    }

    /** Starts the count towards {@link #MAX_ROW_CHARS} again. */
    public void startRow(long line) {
        rowLine = line;
        rowChars = 0;
    }

    Path path() {
        return path;
    }

    String place(long line) {
        return path + ", line " + line;
    }

    /** The start of the file, which stays to be read; so a pipe works as well as a file. */
    String peek(int maxChars) {
        try {
            text.mark(maxChars + 1);
            char[] start = new char[maxChars];
            int length = 0;
            for (int more = 0; more >= 0 && length < maxChars; length += Math.max(more, 0)) {
                more = text.read(start, length, maxChars - length);
            }
            text.reset();
            return new String(start, 0, length);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    @Override
    public int read(char[] buffer, int offset, int length) {
        if (rowChars > MAX_ROW_CHARS) {
            throw new BadInputException(place(rowLine) + ": the row is longer than the limit of " + MAX_ROW_CHARS
                    + " characters; look for a quote or bracket that is not closed");
        }
        try {
            int count = text.read(buffer, offset, length);
            rowChars += count;
            return count;
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    @Override
    public void close() {
        try {
            text.close();
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    private static BadInputException unreadable(Path path, IOException cause) {
        String why = switch (cause) {
            case NoSuchFileException _ -> "no such file";
            case AccessDeniedException _ -> "no permission to read it";
            case CharacterCodingException _ -> "not UTF-8 text; save it as UTF-8 (in Excel, \"CSV UTF-8\")";
            default -> "cannot be read (" + cause.getMessage() + ")";
        };
        return new BadInputException(path + ": " + why, cause);
    }
}
