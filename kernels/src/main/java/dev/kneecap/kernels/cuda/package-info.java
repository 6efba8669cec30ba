/** The decode kernels on an NVIDIA GPU. Activations are bf16. Each object is made for one batch size and owns its scratch, so a call only launches, and can be captured in a graph. */
@NullMarked
package dev.kneecap.kernels.cuda;

import org.jspecify.annotations.NullMarked;
