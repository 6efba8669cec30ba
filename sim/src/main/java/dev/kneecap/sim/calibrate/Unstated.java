package dev.kneecap.sim.calibrate;

import java.util.Set;

/**
 * What the user did not say of a server, and a fit may therefore find.
 *
 * @param hardware whether the model and the GPU only stand in for a server that the catalogue does not have
 * @param pool the size of the KV pool
 */
public record Unstated(boolean hardware, boolean pool, Set<Limit> limits) {
    public static final Unstated NOTHING = new Unstated(false, false, Set.of());
}
