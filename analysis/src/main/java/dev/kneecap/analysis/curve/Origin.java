package dev.kneecap.analysis.curve;

import dev.kneecap.analysis.Keyed;

/** Where a figure came from. */
public enum Origin implements Keyed {
    MEASURED,
    SIMULATED,
    /** Worked out from other figures, as throughput can be by Little's law. */
    DERIVED,
    /** From a closed form. */
    EXACT
}
