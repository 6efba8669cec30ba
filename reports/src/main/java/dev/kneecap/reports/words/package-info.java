/** How figures, loads and latencies are worded for people. */
@NullMarked
package dev.kneecap.reports.words;

import org.jspecify.annotations.NullMarked;
