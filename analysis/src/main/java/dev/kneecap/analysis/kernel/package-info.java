/** Kernel timings: their rates, their share of the roofline, and what changed between two runs. */
@NullMarked
package dev.kneecap.analysis.kernel;

import org.jspecify.annotations.NullMarked;
