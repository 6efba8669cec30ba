/** What prompts have in common, and the cache that keeps it. */
@NullMarked
package dev.kneecap.sim.prefix;

import org.jspecify.annotations.NullMarked;
