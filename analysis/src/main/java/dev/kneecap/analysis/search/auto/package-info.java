/** Kneecap's own search. It needs no range, and measures each next point where it will learn most. */
@NullMarked
package dev.kneecap.analysis.search.auto;

import org.jspecify.annotations.NullMarked;
