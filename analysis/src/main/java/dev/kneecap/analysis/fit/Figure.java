package dev.kneecap.analysis.fit;

import dev.kneecap.analysis.Keyed;

/** What a model is fitted to and judged by. Throughput is in output tokens a second, and the latencies in ms. */
public enum Figure implements Keyed {
    THROUGHPUT,
    TTFT,
    TPOT,
    E2E
}
