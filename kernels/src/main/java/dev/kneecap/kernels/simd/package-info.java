/** The Vector API loops and the memory layout that they read. Needs the module jdk.incubator.vector. */
@NullMarked
package dev.kneecap.kernels.simd;

import org.jspecify.annotations.NullMarked;
