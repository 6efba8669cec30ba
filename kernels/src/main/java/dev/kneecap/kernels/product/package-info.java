/** Skinny matrix products: a few rows of activations times a large matrix of weights. */
@NullMarked
package dev.kneecap.kernels.product;

import org.jspecify.annotations.NullMarked;
