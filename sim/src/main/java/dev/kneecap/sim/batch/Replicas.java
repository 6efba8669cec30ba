package dev.kneecap.sim.batch;

import dev.kneecap.analysis.Keyed;

/** Identical servers behind a router. */
public record Replicas(int count, Routing routing) {
    public static final Replicas ONE = new Replicas(1, Routing.LEAST_LOADED);
    public static final int MAX = 1024;

    public enum Routing implements Keyed {
        ROUND_ROBIN,
        /** To the replica with the fewest requests in flight. */
        LEAST_LOADED,
        /** To where the longest part of the prompt was last sent, unless that replica is well above the mean load. */
        PREFIX_AWARE
    }
}
