package dev.kneecap.analysis;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** An enum whose constants appear in options and files as their lower-case names. */
public interface Keyed {
    String name();

    default String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The constant with this key, in any letter case; {@code what} names it in the error. */
    static <E extends Enum<E> & Keyed> E parse(Class<E> type, String key, String what) {
        for (E constant : type.getEnumConstants()) {
            if (constant.key().equalsIgnoreCase(key.strip())) {
                return constant;
            }
        }
        String known = Arrays.stream(type.getEnumConstants()).map(e -> e.key()).collect(Collectors.joining(", "));
        throw new BadInputException("unknown " + what + " '" + key + "'; use one of: " + known);
    }
}
