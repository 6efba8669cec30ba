/** The rules that end a point. */
@NullMarked
package dev.kneecap.analysis.stop;

import org.jspecify.annotations.NullMarked;
