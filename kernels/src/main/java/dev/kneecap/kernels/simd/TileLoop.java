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
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/**
 * Up to eight left rows times a tile. Each element of the tile is loaded and widened once for all the rows, and the
 * sums stay in registers. A template: see {@link Variant}.
 *
 * <p>Its form is for the JIT; check the machine code after any change.
 *
 * <ul>
 *   <li>It is one method, since a vector that crosses a call that is not inlined is boxed on the heap.
 *   <li>The JIT's inlining budget runs out part of the way through. Multiply-adds and vector loads survive that, and
 *       scalar loads and conversions may not, so those come first. For the same reason {@link Scales} is apart.
 *   <li>The loop is over addresses, which the JIT does not count. A counted loop gets a prologue for its range checks
 *       that costs as much as a tile, and unrolling it confuses the prefetcher.
 * </ul>
 */
final class TileLoop extends TileKernel {
    private static final Variant VARIANT = Variant.of(MethodHandles.lookup());
    private static final boolean QUANTIZED = VARIANT.precision().isQuantized();
    private static final int STEPS = VARIANT.steps();
    private static final long STEP_BYTES = Panels.stepBytes(VARIANT.precision());
    private static final long HIGH_OFFSET = STEP_BYTES - VECTOR_BYTES;
    private static final int LEFT = VARIANT.lowShift();
    private static final int RIGHT = VARIANT.rightShift();
    private static final int LOW = VARIANT.lowMask();
    private static final int HIGH = VARIANT.highMask();
    private static final VectorOperators.Conversion<Integer, Float> TO_FLOAT = VARIANT.conversion();
    private static final int ROWS = VARIANT.rows();
    private static final long LEFT_ROW_BYTES = VARIANT.interleaved() ? Float.BYTES : Bands.WIDTH * Float.BYTES;
    private static final long DEPTH_BYTES = VARIANT.interleaved() ? ROWS * Float.BYTES : Float.BYTES;
    private static final long SUMS_ROW_BYTES = Bands.WIDTH * Float.BYTES;
    private static final boolean FOLDED = VARIANT.folded();
    // The last four factors are for more rows, or if the tile is folded for the same rows' second vectors.
    private static final int UPPER_FACTORS = FOLDED ? ROWS : ROWS - 4;
    private static final long UPPER_BYTES = FOLDED ? DEPTH_BYTES : 4 * LEFT_ROW_BYTES;
    private static final FloatVector ONE = FloatVector.broadcast(FLOATS, 1f);
    private static final long HIGH_SUMS = FOLDED ? 0 : VECTOR_BYTES;

    @Override
    void run(long left, long tile, long scales, long sums) {
        FloatVector zero = FloatVector.zero(FLOATS);
        FloatVector low0 = zero,
                low1 = zero,
                low2 = zero,
                low3 = zero,
                low4 = zero,
                low5 = zero,
                low6 = zero,
                low7 = zero;
        FloatVector high0 = zero,
                high1 = zero,
                high2 = zero,
                high3 = zero,
                high4 = zero,
                high5 = zero,
                high6 = zero,
                high7 = zero;
        for (long next = tile, factors = left;
                next != tile + STEPS * STEP_BYTES;
                next += STEP_BYTES, factors += (FOLDED ? 2 : 1) * DEPTH_BYTES) {
            long at = next & ADDRESS_BITS;
            long k = factors & ADDRESS_BITS;
            IntVector word = fromMemorySegment(INTS, MEMORY, at, ORDER);
            var low = (FloatVector)
                    word.lanewise(LSHL, LEFT).lanewise(ASHR, RIGHT).and(LOW).convert(TO_FLOAT, 0);
            word = HIGH_OFFSET == 0 ? word : fromMemorySegment(INTS, MEMORY, at + HIGH_OFFSET, ORDER);
            var high = (FloatVector) word.lanewise(ASHR, RIGHT).and(HIGH).convert(TO_FLOAT, 0);
            FloatVector x0 = broadcast(INTS, MEMORY.get(WORD, k)).reinterpretAsFloats();
            FloatVector x1 = ROWS > 1
                    ? broadcast(INTS, MEMORY.get(WORD, k + LEFT_ROW_BYTES)).reinterpretAsFloats()
                    : x0;
            FloatVector x2 = ROWS > 2
                    ? broadcast(INTS, MEMORY.get(WORD, k + 2 * LEFT_ROW_BYTES)).reinterpretAsFloats()
                    : x0;
            FloatVector x3 = ROWS > 3
                    ? broadcast(INTS, MEMORY.get(WORD, k + 3 * LEFT_ROW_BYTES)).reinterpretAsFloats()
                    : x0;
            FloatVector x4 = UPPER_FACTORS > 0
                    ? broadcast(INTS, MEMORY.get(WORD, k + UPPER_BYTES)).reinterpretAsFloats()
                    : x0;
            FloatVector x5 = UPPER_FACTORS > 1
                    ? broadcast(INTS, MEMORY.get(WORD, k + UPPER_BYTES + LEFT_ROW_BYTES))
                            .reinterpretAsFloats()
                    : x0;
            FloatVector x6 = UPPER_FACTORS > 2
                    ? broadcast(INTS, MEMORY.get(WORD, k + UPPER_BYTES + 2 * LEFT_ROW_BYTES))
                            .reinterpretAsFloats()
                    : x0;
            FloatVector x7 = UPPER_FACTORS > 3
                    ? broadcast(INTS, MEMORY.get(WORD, k + UPPER_BYTES + 3 * LEFT_ROW_BYTES))
                            .reinterpretAsFloats()
                    : x0;
            low0 = low.fma(x0, low0);
            high0 = high.fma(FOLDED ? x4 : x0, high0);
            if (ROWS > 1) {
                low1 = low.fma(x1, low1);
                high1 = high.fma(FOLDED ? x5 : x1, high1);
            }
            if (ROWS > 2) {
                low2 = low.fma(x2, low2);
                high2 = high.fma(FOLDED ? x6 : x2, high2);
            }
            if (ROWS > 3) {
                low3 = low.fma(x3, low3);
                high3 = high.fma(FOLDED ? x7 : x3, high3);
            }
            if (ROWS > 4) {
                low4 = low.fma(x4, low4);
                high4 = high.fma(x4, high4);
            }
            if (ROWS > 5) {
                low5 = low.fma(x5, low5);
                high5 = high.fma(x5, high5);
            }
            if (ROWS > 6) {
                low6 = low.fma(x6, low6);
                high6 = high.fma(x6, high6);
            }
            if (ROWS > 7) {
                low7 = low.fma(x7, low7);
                high7 = high.fma(x7, high7);
            }
        }

        FloatVector lowScale =
                QUANTIZED ? FloatVector.fromMemorySegment(FLOATS, MEMORY, scales & ADDRESS_BITS, ORDER) : ONE;
        FloatVector highScale = QUANTIZED
                ? FloatVector.fromMemorySegment(FLOATS, MEMORY, (scales & ADDRESS_BITS) + VECTOR_BYTES, ORDER)
                : ONE;
        long a = sums & ADDRESS_BITS;
        long b = a + HIGH_SUMS;
        low0.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                .intoMemorySegment(MEMORY, a, ORDER);
        high0.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                .intoMemorySegment(MEMORY, b, ORDER);
        if (ROWS > 1) {
            a += SUMS_ROW_BYTES;
            b += SUMS_ROW_BYTES;
            low1.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high1.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
        if (ROWS > 2) {
            a += SUMS_ROW_BYTES;
            b += SUMS_ROW_BYTES;
            low2.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high2.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
        if (ROWS > 3) {
            a += SUMS_ROW_BYTES;
            b += SUMS_ROW_BYTES;
            low3.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high3.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
        if (ROWS > 4) {
            a += SUMS_ROW_BYTES;
            b += SUMS_ROW_BYTES;
            low4.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high4.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
        if (ROWS > 5) {
            a += SUMS_ROW_BYTES;
            b += SUMS_ROW_BYTES;
            low5.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high5.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
        if (ROWS > 6) {
            a += SUMS_ROW_BYTES;
            b += SUMS_ROW_BYTES;
            low6.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high6.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
        if (ROWS > 7) {
            a += SUMS_ROW_BYTES;
            b += SUMS_ROW_BYTES;
            low7.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, a, ORDER))
                    .intoMemorySegment(MEMORY, a, ORDER);
            high7.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, b, ORDER))
                    .intoMemorySegment(MEMORY, b, ORDER);
        }
    }
}
