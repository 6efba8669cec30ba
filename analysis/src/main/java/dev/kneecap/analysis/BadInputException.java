package dev.kneecap.analysis;

import java.util.function.Supplier;

/** Something the user gave cannot be used. The message names the cause and the place, and is shown as it is. */
public final class BadInputException extends RuntimeException {
    public BadInputException(String message) {
        super(message);
    }

    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }

    /** The same fault, with the file or option where it was found put in front. */
    public BadInputException at(String place) {
        return new BadInputException(place + ": " + getMessage(), this);
    }

    /** Reads something, and puts the place in front of any fault that it has. */
    public static <T> T at(String place, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (BadInputException e) {
            throw e.at(place);
        }
    }

    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new BadInputException(message);
        }
    }
}
