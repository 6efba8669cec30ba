package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.FLOATS;
import static dev.kneecap.kernels.simd.Lanes.INTS;
import static dev.kneecap.kernels.simd.Lanes.VECTOR_BYTES;
import static dev.kneecap.kernels.simd.Unchecked.ADDRESS_BITS;
import static dev.kneecap.kernels.simd.Unchecked.MEMORY;
import static dev.kneecap.kernels.simd.Unchecked.ORDER;
import static dev.kneecap.kernels.simd.Unchecked.WORD;
import static jdk.incubator.vector.IntVector.broadcast;
import static jdk.incubator.vector.IntVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.LSHL;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/**
 * One left row times a block of all the quantized panels that share their words. {@link TileLoop} would have only two
 * sums for a single row, and wait for each multiply-add to finish. A template, written out for the same reason.
 */
final class RowLoop extends TileKernel {
    private static final Variant VARIANT = Variant.of(MethodHandles.lookup());
    private static final int STEPS = VARIANT.steps();
    private static final long STEP_BYTES = Panels.stepBytes(VARIANT.precision());
    private static final int BITS = VARIANT.lowShift();
    private static final int TOP = VARIANT.highMask();
    private static final int PANELS = Panels.sharing(VARIANT.precision());

    @Override
    void run(long left, long tile, long scales, long sums) {
        FloatVector zero = FloatVector.zero(FLOATS);
        FloatVector low0 = zero, low1 = zero, low2 = zero, low3 = zero;
        FloatVector high0 = zero, high1 = zero, high2 = zero, high3 = zero;
        for (long next = tile, k = left; next != tile + STEPS * STEP_BYTES; next += STEP_BYTES, k += Float.BYTES) {
            FloatVector x = broadcast(INTS, MEMORY.get(WORD, k & ADDRESS_BITS)).reinterpretAsFloats();
            IntVector word = fromMemorySegment(INTS, MEMORY, next & ADDRESS_BITS, ORDER);
            high0 = ((FloatVector) word.and(TOP).convert(VectorOperators.I2F, 0)).fma(x, high0);
            low0 = ((FloatVector) word.lanewise(LSHL, BITS).and(TOP).convert(VectorOperators.I2F, 0)).fma(x, low0);
            high1 = ((FloatVector) word.lanewise(LSHL, 2 * BITS).and(TOP).convert(VectorOperators.I2F, 0))
                    .fma(x, high1);
            low1 = ((FloatVector) word.lanewise(LSHL, 3 * BITS).and(TOP).convert(VectorOperators.I2F, 0)).fma(x, low1);
            if (PANELS > 2) {
                high2 = ((FloatVector) word.lanewise(LSHL, 4 * BITS).and(TOP).convert(VectorOperators.I2F, 0))
                        .fma(x, high2);
                low2 = ((FloatVector) word.lanewise(LSHL, 5 * BITS).and(TOP).convert(VectorOperators.I2F, 0))
                        .fma(x, low2);
                high3 = ((FloatVector) word.lanewise(LSHL, 6 * BITS).and(TOP).convert(VectorOperators.I2F, 0))
                        .fma(x, high3);
                low3 = ((FloatVector) word.lanewise(LSHL, 7 * BITS).and(TOP).convert(VectorOperators.I2F, 0))
                        .fma(x, low3);
            }
        }

        for (int i = 0; i < PANELS; i++) {
            long at = (scales + i * 2L * VECTOR_BYTES) & ADDRESS_BITS;
            FloatVector lowScale = FloatVector.fromMemorySegment(FLOATS, MEMORY, at, ORDER);
            FloatVector highScale = FloatVector.fromMemorySegment(FLOATS, MEMORY, at + VECTOR_BYTES, ORDER);
            FloatVector low = i == 0 ? low0 : i == 1 ? low1 : i == 2 ? low2 : low3;
            FloatVector high = i == 0 ? high0 : i == 1 ? high1 : i == 2 ? high2 : high3;
            long a = (sums + i * 2L * VECTOR_BYTES) & ADDRESS_BITS;
            long b = a + VECTOR_BYTES;
            low.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
    }
}
