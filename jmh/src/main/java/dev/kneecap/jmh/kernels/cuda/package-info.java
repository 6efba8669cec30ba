/** The CUDA kernels in the harness: their cases, their check, their timing on the device, and PyTorch beside them. */
@NullMarked
package dev.kneecap.jmh.kernels.cuda;

import org.jspecify.annotations.NullMarked;
