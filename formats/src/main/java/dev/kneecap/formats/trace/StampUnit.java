package dev.kneecap.formats.trace;

import dev.kneecap.analysis.Keyed;

/** The unit of a trace's numeric timestamps. */
public enum StampUnit implements Keyed {
    S(1),
    MS(1e3),
    US(1e6),
    NS(1e9);

    private final double perSecond;

    StampUnit(double perSecond) {
        this.perSecond = perSecond;
    }

    double toSeconds(double stamp) {
        return stamp / perSecond;
    }
}
