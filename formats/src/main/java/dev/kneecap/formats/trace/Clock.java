package dev.kneecap.formats.trace;

import dev.kneecap.formats.table.Row;

/** Collects a trace's timestamps. What they mean may be clear only after the last one. */
sealed interface Clock permits NumberClock, DateClock {
    void add(Row row, String column);

    /** Each row's time in seconds from the first row's, in the file's order. */
    double[] seconds();
}
