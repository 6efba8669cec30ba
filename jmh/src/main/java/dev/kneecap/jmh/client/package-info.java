/** The live client's cost and error, beside wrk's on the same server. */
@NullMarked
package dev.kneecap.jmh.client;

import org.jspecify.annotations.NullMarked;
