package dev.kneecap.analysis.workload;

import java.util.Iterator;

/** A source of requests that each point reads from its start. */
@FunctionalInterface
public interface Workload {
    /** The requests of one point. The same seed gives the same requests. May be endless. */
    Iterator<Request> requests(long seed);
}
