/** Logs of what a real server did with each request. */
@NullMarked
package dev.kneecap.formats.timings;

import org.jspecify.annotations.NullMarked;
