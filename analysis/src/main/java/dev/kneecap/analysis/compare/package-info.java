/** What changed between two serving results, whether it is beyond noise, and whether a gate holds. */
@NullMarked
package dev.kneecap.analysis.compare;

import org.jspecify.annotations.NullMarked;
