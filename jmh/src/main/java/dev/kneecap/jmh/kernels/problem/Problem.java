package dev.kneecap.jmh.kernels.problem;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.jmh.kernels.ggml.Ggml;
import dev.kneecap.kernels.Team;
import dev.kneecap.kernels.reference.Reference;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * The work of one timed call. Making one only checks its shape, and needs no Vector API.
 *
 * <p>In a real model every other layer runs between two reads of an operand. So calls take turns among {@code copies}
 * of the operands, which together far exceed the processor's caches.
 */
public interface Problem {
    /** What a call must read from memory, which is also the size of a copy. */
    long bytes();

    long flops();

    /** One row of the right output, in double precision. */
    double[] expected(int row);

    Contender kneecap(Team team, int copies, Arena arena);

    /** Each way that ggml can do it. */
    List<Contender> ggml(Ggml ggml, int copies);

    /** The output's values, row after row. */
    default double[] values(MemorySegment output) {
        return Reference.doubles(output.toArray(JAVA_FLOAT));
    }

    /** Throws {@link IllegalArgumentException} if the kernels do not take this shape. */
    static Problem of(KernelCase work) {
        return switch (Kernel.parse(work.kernel())) {
            case BANDWIDTH -> new BandwidthCeiling();
            case FMA -> new FmaCeiling(work.threads());
            case ATTENTION -> new AttentionProblem(work);
            case PRODUCT -> new ProductProblem(work);
            case RMSNORM, ROPE, SWIGLU, SOFTMAX, ARGMAX -> new RowProblem(work);
            case LAYER -> new LayerProblem(work);
        };
    }
}
