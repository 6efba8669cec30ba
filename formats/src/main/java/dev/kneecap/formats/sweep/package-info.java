/** Plain tables of load sweeps, read into curves. */
@NullMarked
package dev.kneecap.formats.sweep;

import org.jspecify.annotations.NullMarked;
