/** Paged grouped-query decode attention. */
@NullMarked
package dev.kneecap.kernels.attention;

import org.jspecify.annotations.NullMarked;
