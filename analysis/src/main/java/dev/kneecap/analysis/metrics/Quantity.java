package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.Keyed;

/** What is summarised for each point. The keys and their meanings are GuideLLM's, but for the last three. */
public enum Quantity implements Keyed {
    REQUESTS_PER_SECOND,
    REQUEST_CONCURRENCY,
    /** In seconds. */
    REQUEST_LATENCY,
    REQUEST_STREAMING_ITERATIONS_COUNT,
    PROMPT_TOKEN_COUNT,
    OUTPUT_TOKEN_COUNT,
    TOTAL_TOKEN_COUNT,
    TIME_TO_FIRST_TOKEN_MS,
    /** To the first token that is not reasoning. */
    TIME_TO_FIRST_OUTPUT_TOKEN_MS,
    /** Includes the wait for the first token, unlike what the rest of Kneecap calls TPOT. */
    TIME_PER_OUTPUT_TOKEN_MS,
    /** What the rest of Kneecap calls TPOT. */
    INTER_TOKEN_LATENCY_MS,
    PROMPT_TOKENS_PER_SECOND,
    OUTPUT_TOKENS_PER_SECOND,
    TOKENS_PER_SECOND,
    OUTPUT_TOKENS_PER_ITERATION,
    ITER_TOKENS_PER_ITERATION,
    STALL_MS,
    OUTPUT_WORD_COUNT,
    OUTPUT_CHARACTER_COUNT
}
