package dev.kneecap.analysis.findings;

import dev.kneecap.analysis.Keyed;

/** What a point turned out to be. */
public enum Verdict implements Keyed {
    FRONTIER,
    DOMINATED,
    UNTHROTTLED,
    /** The power knee. */
    KNEE,
    PEAK
}
