/** Simulated time: the loop that joins a point's driver to a simulated server. */
@NullMarked
package dev.kneecap.sim.clock;

import org.jspecify.annotations.NullMarked;
