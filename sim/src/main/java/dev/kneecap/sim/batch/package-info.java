/** Continuous batching with a paged KV pool, as vLLM schedules it. */
@NullMarked
package dev.kneecap.sim.batch;

import org.jspecify.annotations.NullMarked;
