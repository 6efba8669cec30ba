/** ggml's CPU backend through the FFM API, as the baseline that the kernels are timed beside. */
@NullMarked
package dev.kneecap.jmh.kernels.ggml;

import org.jspecify.annotations.NullMarked;
