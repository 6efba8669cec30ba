/** Decode kernels, and the number formats that they share. */
@NullMarked
package dev.kneecap.kernels;

import org.jspecify.annotations.NullMarked;
