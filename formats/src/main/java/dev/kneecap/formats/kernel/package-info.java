/** Kernel results: JMH's JSON in, and rows and comparisons out. */
@NullMarked
package dev.kneecap.formats.kernel;

import org.jspecify.annotations.NullMarked;
