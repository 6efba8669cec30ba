package dev.kneecap.analysis.search.ramp;

import dev.kneecap.analysis.Keyed;

/** Why a ramp's bracket, or the whole ramp, ended. */
public enum Reason implements Keyed {
    SLA_FAILED("a load broke the SLA"),
    CAPACITY_PLATEAU("the server could serve no more"),
    OVERLOADED("under 95% of the requests succeeded"),
    UPPER_BOUND("it reached the upper bound with throughput still rising"),
    PROBE_BOUND("it reached the limit that the saturation probe set"),
    BUDGET_POINTS("it ran out of points"),
    BUDGET_SECONDS("it ran out of time"),
    BUDGET_TOKENS("it ran out of tokens"),
    CONVERGED("it converged"),
    POINT_FAILED("a point could not be measured");

    private final String description;

    Reason(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
