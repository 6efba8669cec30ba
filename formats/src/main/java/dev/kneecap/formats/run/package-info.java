/** A run's report, in GuideLLM's layout, and Benchmark Runner's files. */
@NullMarked
package dev.kneecap.formats.run;

import org.jspecify.annotations.NullMarked;
