/** Columns of numbers and their exact summaries. */
@NullMarked
package dev.kneecap.analysis.stats;

import org.jspecify.annotations.NullMarked;
