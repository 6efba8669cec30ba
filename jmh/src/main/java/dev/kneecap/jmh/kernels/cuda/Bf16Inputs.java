package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.jmh.kernels.problem.Inputs;
import dev.kneecap.kernels.Precision;

/** Seeded activations that bf16 holds exactly, so that the reference sees what the kernel does. */
final class Bf16Inputs {
    private Bf16Inputs() {}

    static float[][] gaussian(long seed, int rows, int width, double deviation) {
        return Inputs.rounded(Precision.BF16, Inputs.gaussian(seed, rows, width, deviation));
    }
}
