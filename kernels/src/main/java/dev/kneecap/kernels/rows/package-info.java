/** The kernels between the products, which take each row of activations alone. */
@NullMarked
package dev.kneecap.kernels.rows;

import org.jspecify.annotations.NullMarked;
