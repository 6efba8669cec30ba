/** Classical queues, by event simulation. */
@NullMarked
package dev.kneecap.sim.queue;

import org.jspecify.annotations.NullMarked;
