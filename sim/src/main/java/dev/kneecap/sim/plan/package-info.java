/** Sizes one candidate deployment for a demand. */
@NullMarked
package dev.kneecap.sim.plan;

import org.jspecify.annotations.NullMarked;
