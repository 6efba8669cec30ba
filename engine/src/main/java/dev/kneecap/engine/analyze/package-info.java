/** Findings for results that were measured earlier. */
@NullMarked
package dev.kneecap.engine.analyze;

import org.jspecify.annotations.NullMarked;
