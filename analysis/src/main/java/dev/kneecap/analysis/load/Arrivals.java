package dev.kneecap.analysis.load;

import dev.kneecap.analysis.Keyed;

/** How the gaps between the requests of an open loop are drawn. */
public enum Arrivals implements Keyed {
    CONSTANT,
    POISSON
}
