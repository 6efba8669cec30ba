package dev.kneecap.analysis.log;

import dev.kneecap.analysis.Keyed;

/** How a request ended. */
public enum Status implements Keyed {
    SUCCESSFUL,
    ERRORED,
    /** Cut off by the end of the point. */
    INCOMPLETE;

    /** The status's place in an array that has an entry for each. */
    @SuppressWarnings("EnumOrdinal")
    public int index() {
        return ordinal();
    }
}
