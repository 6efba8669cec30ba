package dev.kneecap.analysis.fit;

import dev.kneecap.analysis.Keyed;

/** What a model is fitted to and judged by. Throughput is in output tokens a second, and the latencies in ms. */
public enum Figure implements Keyed {
    THROUGHPUT,
    TTFT,
    /** A promise is most often about this, and a queue shows in it long before it does in the mean. */
    TTFT_P95,
    TPOT,
    E2E
}
