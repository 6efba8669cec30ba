/** Scores the simulator against measurements of real servers. */
@NullMarked
package dev.kneecap.jmh.accuracy;

import org.jspecify.annotations.NullMarked;
