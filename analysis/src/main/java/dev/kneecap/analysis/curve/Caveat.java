package dev.kneecap.analysis.curve;

import dev.kneecap.analysis.Keyed;

/** Something known about a point that limits what may be concluded from it. */
public enum Caveat implements Keyed {
    FELL_BEHIND("the server fell behind the arrivals"),
    GROWING_QUEUE("the number of requests in flight kept growing"),
    TOO_SHORT("the point was too short to tell whether the load can be sustained"),
    STILL_FILLING("the batch was still growing, so the server can serve more than this point did"),
    UNVERIFIED("the file does not show that this rate was served"),
    FAILURES("more than 5% of the requests failed"),
    LOW_ATTAINMENT("too few requests kept every objective at once"),
    RATE_LIMITED("the server turned requests away with 429"),
    CLIENT_LIMITED("the client, not the server, held the load down");

    private final String description;

    Caveat(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    /** Whether the point shows a limit other than the server's, and so cannot be its knee or show its wall. */
    public boolean hidesTheServer() {
        return this == CLIENT_LIMITED || this == RATE_LIMITED;
    }
}
