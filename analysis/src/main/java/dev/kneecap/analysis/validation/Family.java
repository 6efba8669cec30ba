package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.Keyed;

/** The kinds of server that methods are scored on. */
public enum Family implements Keyed {
    /** Throughput in proportion to the streams up to a corner between 8 and 70, and flat after it. */
    CORNER,
    /** The same corner rounded off, in three ways and by varying amounts. */
    ROUNDED,
    /** The Universal Scalability Law, or a corner after which throughput falls. */
    BACKWARD,
    /** Closed forms: M/M/c and M/D/1 by rate, and the closed network with think time. */
    QUEUE,
    /** The batched-server simulator, limited by its slots, its compute or its KV pool. */
    SIMULATED,
    /** Straight, or bending but still rising. */
    NO_KNEE
}
