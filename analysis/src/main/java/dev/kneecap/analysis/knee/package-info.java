/** The three knees of a curve: best power, the two-line fit, and saturation. */
@NullMarked
package dev.kneecap.analysis.knee;

import org.jspecify.annotations.NullMarked;
