package dev.kneecap.jmh.kernels;

import dev.kneecap.analysis.Keyed;

/** The versions of a kernel that are timed side by side. */
enum Implementation implements Keyed {
    KNEECAP(1e-3),
    SCALAR(1e-3),
    /** It rounds activations to the weights' format, and its flash attention sums in f16. */
    GGML(0.1);

    /** The error allowed, as a share of the greatest output: far above rounding, and below a wrong block's effect. */
    final double tolerance;

    Implementation(double tolerance) {
        this.tolerance = tolerance;
    }
}
