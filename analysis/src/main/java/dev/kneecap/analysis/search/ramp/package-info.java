/** Benchmark Runner's auto-tune: double the load until something gives, then search the last step. */
@NullMarked
package dev.kneecap.analysis.search.ramp;

import org.jspecify.annotations.NullMarked;
