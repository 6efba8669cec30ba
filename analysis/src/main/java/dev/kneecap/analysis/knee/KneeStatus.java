package dev.kneecap.analysis.knee;

import dev.kneecap.analysis.Keyed;

/** How much of an answer a knee finder has. */
public enum KneeStatus implements Keyed {
    OK,
    /** The sweep ended too early, so the knee is a lower bound. */
    AT_LEAST,
    /** The sweep began too late, so the knee is an upper bound. */
    AT_MOST,
    NO_KNEE
}
