/** The CUDA driver, through the FFM API: one GPU, its memory, its launches and its graphs. */
@NullMarked
package dev.kneecap.kernels.cuda.driver;

import org.jspecify.annotations.NullMarked;
