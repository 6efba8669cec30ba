package dev.kneecap.kernels.simd;

/** The innermost loop of a product, made for one {@link Variant}. */
abstract class TileKernel {
    /** Adds the product of some left rows and a tile to as many rows of sums. All are checked addresses; the scales are widened. */
    abstract void run(long left, long tile, long scales, long sums);
}
