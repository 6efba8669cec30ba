/** Request traces of real services, each read in its own unit of time. */
@NullMarked
package dev.kneecap.formats.trace;

import org.jspecify.annotations.NullMarked;
