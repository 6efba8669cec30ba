/** From a request log to figures: the same code for simulated and live requests. */
@NullMarked
package dev.kneecap.analysis.metrics;

import org.jspecify.annotations.NullMarked;
