/** The ways to load a server, and when each of them sends a request. */
@NullMarked
package dev.kneecap.analysis.load;

import org.jspecify.annotations.NullMarked;
