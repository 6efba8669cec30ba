package dev.kneecap.sim.catalogue;

/**
 * A GPU's data-sheet figures. Arithmetic is dense; one without fp8 units has its bf16 rate for fp8.
 *
 * @param memoryGib what the driver offers, a little under the nominal size
 * @param linkGbPerS to the other GPUs, in one direction
 * @param maxNumSeqs vLLM's default on this GPU
 * @param maxNumBatchedTokens vLLM's default on this GPU
 */
public record Gpu(
        String name,
        double memoryGib,
        double memoryGbPerS,
        double bf16Tflops,
        double fp8Tflops,
        double linkGbPerS,
        Shares shares,
        int maxNumSeqs,
        int maxNumBatchedTokens) {
    /** The shares of those peaks that large kernels reach. */
    public record Shares(double bandwidth, double bf16, double fp8) {}
}
