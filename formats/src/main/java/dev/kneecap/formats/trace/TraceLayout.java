package dev.kneecap.formats.trace;

import dev.kneecap.analysis.Keyed;

/** Whose conventions a trace follows. The layouts share their column names; they differ in time unit and block ids. */
public enum TraceLayout implements Keyed {
    /** Told from the content. */
    AUTO,
    /** Dates with times of day. */
    AZURE,
    /** Milliseconds, with the ids of each prompt's blocks. */
    MOONCAKE,
    /** GuideLLM's: seconds. Block ids are not read. */
    TRACE_SYNTHETIC
}
