package dev.kneecap.jmh.kernels;

/**
 * One measured row.
 *
 * @param codePath the code that ran in the fork, with its vector width
 * @param errorMs half the width of JMH's 99.9% confidence interval
 * @param gbPerS the KV that the step must read, over its time
 * @param tokensPerS new tokens a second through this one kernel, not through a model
 * @param speedup the scalar reference's time over this one
 */
public record KernelTiming(
        String implementation,
        String codePath,
        int batch,
        double timeMs,
        double errorMs,
        double gbPerS,
        double gflopPerS,
        double tokensPerS,
        double speedup,
        double allocatedBytesPerOp) {

    static KernelTiming of(Implementation implementation, AttentionStep step, ForkTiming timing, double scalarMs) {
        double seconds = timing.timeMs() / 1e3;
        return new KernelTiming(
                implementation.key(),
                timing.codePath(),
                step.batch(),
                timing.timeMs(),
                timing.errorMs(),
                step.kvBytes() / seconds / 1e9,
                step.flops() / seconds / 1e9,
                step.batch() / seconds,
                scalarMs / timing.timeMs(),
                timing.allocatedBytesPerOp());
    }
}
