package dev.kneecap.sim.prefix;

/** Which requests leave their KV blocks for later ones. */
public enum PrefixCaching {
    OFF,
    /** On from the first request that has something to share: a prefix, block hashes or a later turn. */
    AUTO,
    /** On for all, so that a preempted request too may find its own blocks again. */
    ON
}
