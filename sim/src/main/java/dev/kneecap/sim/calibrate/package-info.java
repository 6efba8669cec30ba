/** Fits the simulator's terms to what a real server did. */
@NullMarked
package dev.kneecap.sim.calibrate;

import org.jspecify.annotations.NullMarked;
