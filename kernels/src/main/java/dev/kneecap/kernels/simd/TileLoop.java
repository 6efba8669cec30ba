package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Panels.PLANES;
import static dev.kneecap.kernels.simd.Unchecked.ADDRESS_BITS;
import static dev.kneecap.kernels.simd.Unchecked.MEMORY;
import static dev.kneecap.kernels.simd.Unchecked.ORDER;
import static dev.kneecap.kernels.simd.Unchecked.WORD;
import static dev.kneecap.kernels.simd.Variant.F16_MASK;
import static dev.kneecap.kernels.simd.Variant.F16_SHIFT;
import static jdk.incubator.vector.IntVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.kneecap.kernels.Precision;
import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * A tile of left rows times one panel. Each element of the panel is loaded and widened once for all the rows, and the
 * sums stay in registers for a whole block. A template: see {@link Variant}.
 *
 * <p>It is written out in one method. The JIT's inlining budget runs out inside a loop like this, and a vector that
 * crosses a call that is not inlined is boxed on the heap.
 */
final class TileLoop extends ProductLoop {
    private static final Variant VARIANT = Variant.of(MethodHandles.lookup());
    private static final VectorSpecies<Integer> INTS = VARIANT.ints();
    private static final VectorSpecies<Float> FLOATS = INTS.withLanes(float.class);
    private static final int LANES = VARIANT.lanes();
    private static final int VECTOR_BYTES = LANES * Float.BYTES;
    private static final int ROWS = VARIANT.rows();
    private static final boolean QUANTIZED = VARIANT.precision().isQuantized();
    private static final long ROW_BYTES = Panels.rowBytes(VARIANT.precision(), LANES);
    private static final int HIGH_OFFSET = VARIANT.highOffset();
    private static final int LEFT = VARIANT.lowShift();
    private static final int RIGHT = VARIANT.rightShift();
    private static final int LOW = VARIANT.lowMask();
    private static final int HIGH = VARIANT.highMask();
    private static final VectorOperators.Conversion<Integer, Float> TO_FLOAT = VARIANT.conversion();
    private static final float SCALE_GAIN = VARIANT.scaleGain();

    TileLoop() {
        super(VARIANT);
    }

    @Override
    void run(long left, long right, Panels layout, long scalesAt, int depth, long sums, int never) {
        long sumsAt = sums & ADDRESS_BITS;
        long planeBytes = layout.planeBytes & ADDRESS_BITS;
        int steps = (QUANTIZED ? Precision.BLOCK : depth) / PLANES;
        int blocks = QUANTIZED ? depth / Precision.BLOCK : 1;
        for (int block = 0; block < blocks; block++) {
            FloatVector zero = FloatVector.zero(FLOATS);
            FloatVector low0 = zero, high0 = zero;
            FloatVector low1 = zero, high1 = zero;
            FloatVector low2 = zero, high2 = zero;
            FloatVector low3 = zero, high3 = zero;
            FloatVector low4 = zero, high4 = zero;
            long blockAt = (right + block * ROW_BYTES * steps) & ADDRESS_BITS;
            long factorsAt = (left + block * 4L * Precision.BLOCK) & ADDRESS_BITS;
            for (int step = 0; step < steps; step++) {
                for (int plane = 0; plane < PLANES; plane++) {
                    if (step == never + plane) {
                        break;
                    }
                    long at = blockAt + plane * planeBytes + step * ROW_BYTES;
                    long k = factorsAt + 4L * PLANES * step + 4L * plane;
                    IntVector word = fromMemorySegment(INTS, MEMORY, at, ORDER);
                    FloatVector low = (FloatVector) word.lanewise(LSHL, LEFT)
                            .lanewise(ASHR, RIGHT)
                            .and(LOW)
                            .convert(TO_FLOAT, 0);
                    word = HIGH_OFFSET == 0 ? word : fromMemorySegment(INTS, MEMORY, at + HIGH_OFFSET, ORDER);
                    FloatVector high =
                            (FloatVector) word.lanewise(ASHR, RIGHT).and(HIGH).convert(TO_FLOAT, 0);
                    FloatVector factor =
                            IntVector.broadcast(INTS, MEMORY.get(WORD, k)).reinterpretAsFloats();
                    low0 = low.fma(factor, low0);
                    high0 = high.fma(factor, high0);
                    if (ROWS > 1) {
                        factor = IntVector.broadcast(INTS, MEMORY.get(WORD, k + STRIDE_BYTES))
                                .reinterpretAsFloats();
                        low1 = low.fma(factor, low1);
                        high1 = high.fma(factor, high1);
                    }
                    if (ROWS > 2) {
                        factor = IntVector.broadcast(INTS, MEMORY.get(WORD, k + 2 * STRIDE_BYTES))
                                .reinterpretAsFloats();
                        low2 = low.fma(factor, low2);
                        high2 = high.fma(factor, high2);
                    }
                    if (ROWS > 3) {
                        factor = IntVector.broadcast(INTS, MEMORY.get(WORD, k + 3 * STRIDE_BYTES))
                                .reinterpretAsFloats();
                        low3 = low.fma(factor, low3);
                        high3 = high.fma(factor, high3);
                    }
                    if (ROWS > 4) {
                        factor = IntVector.broadcast(INTS, MEMORY.get(WORD, k + 4 * STRIDE_BYTES))
                                .reinterpretAsFloats();
                        low4 = low.fma(factor, low4);
                        high4 = high.fma(factor, high4);
                    }
                }
            }
            FloatVector lowScale = FloatVector.broadcast(FLOATS, 1f);
            FloatVector highScale = lowScale;
            if (QUANTIZED) {
                IntVector scales =
                        fromMemorySegment(INTS, MEMORY, (scalesAt + block * ROW_BYTES) & ADDRESS_BITS, ORDER);
                lowScale = scales.lanewise(LSHL, 16)
                        .lanewise(ASHR, F16_SHIFT)
                        .and(F16_MASK)
                        .reinterpretAsFloats()
                        .mul(SCALE_GAIN);
                highScale = scales.lanewise(ASHR, F16_SHIFT)
                        .and(F16_MASK)
                        .reinterpretAsFloats()
                        .mul(SCALE_GAIN);
            }
            long sum = sumsAt;
            low0.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum, ORDER))
                    .intoMemorySegment(MEMORY, sum, ORDER);
            high0.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum + VECTOR_BYTES, ORDER))
                    .intoMemorySegment(MEMORY, sum + VECTOR_BYTES, ORDER);
            if (ROWS > 1) {
                sum = sumsAt + STRIDE_BYTES;
                low1.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum, ORDER))
                        .intoMemorySegment(MEMORY, sum, ORDER);
                high1.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum + VECTOR_BYTES, ORDER))
                        .intoMemorySegment(MEMORY, sum + VECTOR_BYTES, ORDER);
            }
            if (ROWS > 2) {
                sum = sumsAt + 2 * STRIDE_BYTES;
                low2.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum, ORDER))
                        .intoMemorySegment(MEMORY, sum, ORDER);
                high2.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum + VECTOR_BYTES, ORDER))
                        .intoMemorySegment(MEMORY, sum + VECTOR_BYTES, ORDER);
            }
            if (ROWS > 3) {
                sum = sumsAt + 3 * STRIDE_BYTES;
                low3.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum, ORDER))
                        .intoMemorySegment(MEMORY, sum, ORDER);
                high3.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum + VECTOR_BYTES, ORDER))
                        .intoMemorySegment(MEMORY, sum + VECTOR_BYTES, ORDER);
            }
            if (ROWS > 4) {
                sum = sumsAt + 4 * STRIDE_BYTES;
                low4.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum, ORDER))
                        .intoMemorySegment(MEMORY, sum, ORDER);
                high4.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum + VECTOR_BYTES, ORDER))
                        .intoMemorySegment(MEMORY, sum + VECTOR_BYTES, ORDER);
            }
        }
    }
}
