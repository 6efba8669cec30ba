package dev.kneecap.jmh.kernels.problem;

import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.simd.Lanes;
import java.lang.foreign.MemorySegment;
import java.util.function.IntConsumer;

/**
 * An implementation, ready to run.
 *
 * @param call runs it on one copy of the operands; every copy gives the same output
 */
public record Contender(String codePath, IntConsumer call, MemorySegment output) {
    static Contender vector(IntConsumer call, MemorySegment output) {
        return new Contender("vector-" + Lanes.BITS, call, output);
    }

    static Contender of(String codePath, Ggml.Graphs graphs) {
        return new Contender(codePath, graphs::compute, graphs.output());
    }
}
