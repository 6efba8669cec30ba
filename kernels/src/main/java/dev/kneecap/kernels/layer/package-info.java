/** A whole Llama decoder layer, made of the other kernels. */
@NullMarked
package dev.kneecap.kernels.layer;

import org.jspecify.annotations.NullMarked;
