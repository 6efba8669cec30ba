/** How fast the simulator is, with its request log and metrics included. */
@NullMarked
package dev.kneecap.jmh.simulator;

import org.jspecify.annotations.NullMarked;
