/** What happened to each request of a point. */
@NullMarked
package dev.kneecap.analysis.log;

import org.jspecify.annotations.NullMarked;
