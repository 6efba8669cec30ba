/** Latency-throughput curves, and what can be read off them. */
@NullMarked
package dev.kneecap.analysis.curve;

import org.jspecify.annotations.NullMarked;
