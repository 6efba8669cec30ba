/** Queues whose behaviour is known in closed form. */
@NullMarked
package dev.kneecap.analysis.theory;

import org.jspecify.annotations.NullMarked;
