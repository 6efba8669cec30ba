package dev.kneecap.formats.out;

import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Default names for results, which never replace an earlier one. */
public final class FreeName {
    private FreeName() {}

    /** The first of {@code stem}, {@code stem-2} and so on that is not taken. */
    public static String first(String stem, Predicate<String> taken) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> number == 1 ? stem : stem + "-" + number)
                .filter(taken.negate())
                .findFirst()
                .orElseThrow();
    }
}
