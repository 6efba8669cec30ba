package dev.kneecap.sim.cost;

import dev.kneecap.analysis.Keyed;

/** What a calibration may correct. The first five are factors on the catalogue's figures; the rest are delays. */
public enum Term implements Keyed {
    /** What every step pays: launches, and reading the weights. */
    STEP,
    /** What each token of a step pays: arithmetic, activations and all-reduces. */
    TOKEN,
    /** Reading the KV cache. */
    CONTEXT,
    /** The engine's work for each sequence that gets a token. */
    SEQUENCE,
    /** The KV pool's size. */
    KV_POOL,
    /** The network, parsing and tokenizing. */
    REQUEST_MS,
    /** The steps that a busy engine has already planned when a request reaches it. */
    LAG_STEPS,
    /** The wait behind the API server's work for each running sequence. */
    RUNNING_MS;

    public boolean isPartOfAStep() {
        return compareTo(SEQUENCE) <= 0;
    }

    public boolean isFactor() {
        return compareTo(KV_POOL) <= 0;
    }
}
