/** Searches decide which load to measure next. They see a target only through a {@link dev.kneecap.analysis.search.Prober}. */
@NullMarked
package dev.kneecap.analysis.search;

import org.jspecify.annotations.NullMarked;
