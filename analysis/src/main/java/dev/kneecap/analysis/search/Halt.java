package dev.kneecap.analysis.search;

import dev.kneecap.analysis.Keyed;

/** Why a run ended before its search did. */
public record Halt(Cause cause, String message) {
    public enum Cause implements Keyed {
        /** One with {@code stopping_scope=all} ended a point. */
        CONSTRAINT,
        OUT_OF_TIME,
        OUT_OF_TOKENS,
        INTERRUPTED,
        FAILED
    }
}
