/** For each kernel: its seeded inputs, the right answer, and the implementations that compete on it. */
@NullMarked
package dev.kneecap.jmh.kernels.problem;

import org.jspecify.annotations.NullMarked;
