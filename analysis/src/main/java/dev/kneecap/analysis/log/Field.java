package dev.kneecap.analysis.log;

/** The columns of a {@link RequestLog}. Those that come from a {@link Reply} mean what they mean there. */
public enum Field {
    DUE_SECONDS,
    /** How long after it was due a request left the client. */
    HELD_SECONDS,
    FIRST_TOKEN_SECONDS,
    END_SECONDS,
    ASKED_PROMPT_TOKENS,
    ASKED_OUTPUT_TOKENS,
    PROMPT_TOKENS,
    OUTPUT_TOKENS,
    STREAM_SECONDS,
    REASONING_SECONDS,
    STALL_SECONDS,
    /** Tokens less chunks, which is nearly always zero and so costs no memory. */
    SURPLUS_TOKENS,
    FIRST_CHUNK_TOKENS,
    CACHED_TOKENS,
    /** 1 or 0. */
    ESTIMATED,
    WORDS,
    CHARACTERS
}
