/** Benchmark Runner's progress protocol. */
@NullMarked
package dev.kneecap.load.progress;

import org.jspecify.annotations.NullMarked;
