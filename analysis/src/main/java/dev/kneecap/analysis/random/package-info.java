/** Seeded random streams. */
@NullMarked
package dev.kneecap.analysis.random;

import org.jspecify.annotations.NullMarked;
