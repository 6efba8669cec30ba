/** The requests that a point sends: their lengths, content and, for a trace, their times. */
@NullMarked
package dev.kneecap.analysis.workload;

import org.jspecify.annotations.NullMarked;
