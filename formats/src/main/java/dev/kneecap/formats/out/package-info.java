/** Writing files safely. */
@NullMarked
package dev.kneecap.formats.out;

import org.jspecify.annotations.NullMarked;
