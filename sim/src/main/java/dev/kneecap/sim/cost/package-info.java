/** How long a step takes, and how much memory is left for the KV pool. */
@NullMarked
package dev.kneecap.sim.cost;

import org.jspecify.annotations.NullMarked;
