package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;
import static dev.kneecap.kernels.simd.Lanes.INTS;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;

/**
 * Multiplies a tile of {@link #ROWS} f32 rows by a matrix stored as {@link Panels}. Each element of the matrix is
 * loaded and widened once for all the rows, and the eight sums stay in registers, which fits AVX2's sixteen.
 *
 * <p>The left rows are passed as float bits in an {@code int[]}: the JIT broadcasts an int straight from memory, but
 * spends a shuffle on a float.
 */
public final class PanelProduct {
    public static final int ROWS = 4;

    /** The distance between a tile's rows, and so their longest length. A constant folds into the addresses. */
    public static final int STRIDE = 256;

    private static final int VECTOR_BYTES = COUNT * Float.BYTES;
    private static final int BF16_BITS = 0xFFFF0000;
    private static final int F16_BITS = 0x8FFFE000;

    private PanelProduct() {}

    /**
     * The factor by which the caller scales the left rows before the product, and the sums after it.
     *
     * <p>The Vector API cannot convert f16 lanes. Moving an f16's bits into an f32's places gives exactly its value
     * times 2^-112, subnormals included. Half of the correction on each side keeps both far from f32's limits.
     */
    public static float gain(Precision precision) {
        return precision == Precision.F16 ? 0x1p56f : 1;
    }

    /**
     * Adds {@code left} times the first {@code depth} rows of the matrix at byte {@code base} to {@code sums}. It stops
     * after the panel that holds the last of the first {@code columns} columns.
     */
    public static void accumulate(
            int[] left, Panels right, MemorySegment memory, long base, int depth, int columns, float[] sums) {
        long at = base;
        for (int column = 0; column < columns; column += Panels.WIDTH) {
            panel(left, right.precision(), memory, at, depth, sums, column);
            at += right.panelBytes();
        }
    }

    // Written out in one method: a vector that crosses a call that is not inlined is boxed on the heap.
    private static void panel(
            int[] left, Precision precision, MemorySegment memory, long base, int depth, float[] sums, int column) {
        FloatVector low0 = FloatVector.fromArray(FLOATS, sums, column);
        FloatVector high0 = FloatVector.fromArray(FLOATS, sums, column + COUNT);
        FloatVector low1 = FloatVector.fromArray(FLOATS, sums, column + STRIDE);
        FloatVector high1 = FloatVector.fromArray(FLOATS, sums, column + STRIDE + COUNT);
        FloatVector low2 = FloatVector.fromArray(FLOATS, sums, column + 2 * STRIDE);
        FloatVector high2 = FloatVector.fromArray(FLOATS, sums, column + 2 * STRIDE + COUNT);
        FloatVector low3 = FloatVector.fromArray(FLOATS, sums, column + 3 * STRIDE);
        FloatVector high3 = FloatVector.fromArray(FLOATS, sums, column + 3 * STRIDE + COUNT);
        for (int k = 0; k < depth; k++) {
            IntVector lowBits;
            IntVector highBits;
            if (precision == Precision.F32) {
                long at = base + k * (2L * VECTOR_BYTES);
                lowBits = IntVector.fromMemorySegment(INTS, memory, at, Panels.ORDER);
                highBits = IntVector.fromMemorySegment(INTS, memory, at + VECTOR_BYTES, Panels.ORDER);
            } else {
                IntVector pairs =
                        IntVector.fromMemorySegment(INTS, memory, base + (long) k * VECTOR_BYTES, Panels.ORDER);
                if (precision == Precision.BF16) {
                    lowBits = pairs.lanewise(LSHL, 16);
                    highBits = pairs.and(BF16_BITS);
                } else {
                    lowBits = pairs.lanewise(LSHL, 16).lanewise(ASHR, 3).and(F16_BITS);
                    highBits = pairs.lanewise(ASHR, 3).and(F16_BITS);
                }
            }
            FloatVector low = lowBits.reinterpretAsFloats();
            FloatVector high = highBits.reinterpretAsFloats();
            FloatVector factor = IntVector.broadcast(INTS, left[k]).reinterpretAsFloats();
            low0 = low.fma(factor, low0);
            high0 = high.fma(factor, high0);
            factor = IntVector.broadcast(INTS, left[k + STRIDE]).reinterpretAsFloats();
            low1 = low.fma(factor, low1);
            high1 = high.fma(factor, high1);
            factor = IntVector.broadcast(INTS, left[k + 2 * STRIDE]).reinterpretAsFloats();
            low2 = low.fma(factor, low2);
            high2 = high.fma(factor, high2);
            factor = IntVector.broadcast(INTS, left[k + 3 * STRIDE]).reinterpretAsFloats();
            low3 = low.fma(factor, low3);
            high3 = high.fma(factor, high3);
        }
        low0.intoArray(sums, column);
        high0.intoArray(sums, column + COUNT);
        low1.intoArray(sums, column + STRIDE);
        high1.intoArray(sums, column + STRIDE + COUNT);
        low2.intoArray(sums, column + 2 * STRIDE);
        high2.intoArray(sums, column + 2 * STRIDE + COUNT);
        low3.intoArray(sums, column + 3 * STRIDE);
        high3.intoArray(sums, column + 3 * STRIDE + COUNT);
    }
}
