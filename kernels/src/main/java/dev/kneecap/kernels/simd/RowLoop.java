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
 * One left row times four panels. {@link TileLoop} would have only two sums for a single row, and wait for each
 * multiply-add to finish; this has eight, and reads more streams at once. A template, written out for the same reason.
 */
final class RowLoop extends ProductLoop {
    private static final Variant VARIANT = Variant.of(MethodHandles.lookup());
    private static final VectorSpecies<Integer> INTS = VARIANT.ints();
    private static final VectorSpecies<Float> FLOATS = INTS.withLanes(float.class);
    private static final int LANES = VARIANT.lanes();
    private static final int VECTOR_BYTES = LANES * Float.BYTES;
    private static final int SHARING = Panels.sharing(VARIANT.precision());
    private static final boolean QUANTIZED = VARIANT.precision().isQuantized();
    private static final long ROW_BYTES = Panels.rowBytes(VARIANT.precision(), LANES);
    private static final int HIGH_OFFSET = VARIANT.highOffset();
    private static final int LEFT = VARIANT.lowShift();
    private static final int RIGHT = VARIANT.rightShift();
    private static final int LOW = VARIANT.lowMask();
    private static final int HIGH = VARIANT.highMask();
    private static final VectorOperators.Conversion<Integer, Float> TO_FLOAT = VARIANT.conversion();
    private static final float SCALE_GAIN = VARIANT.scaleGain();

    RowLoop() {
        super(VARIANT);
    }

    @Override
    void run(long left, long right, Panels layout, long scalesAt, int depth, long sums, int never) {
        long apart = layout.streamBytes & ADDRESS_BITS;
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
            long blockAt = (right + block * ROW_BYTES * steps) & ADDRESS_BITS;
            long factorsAt = (left + block * 4L * Precision.BLOCK) & ADDRESS_BITS;
            for (int step = 0; step < steps; step++) {
                for (int plane = 0; plane < PLANES; plane++) {
                    if (step == never + plane) {
                        break;
                    }
                    long at = blockAt + plane * planeBytes + step * ROW_BYTES;
                    FloatVector factor = IntVector.broadcast(
                                    INTS, MEMORY.get(WORD, factorsAt + 4L * PLANES * step + 4L * plane))
                            .reinterpretAsFloats();
                    IntVector word = fromMemorySegment(INTS, MEMORY, at, ORDER);
                    FloatVector low = (FloatVector) word.lanewise(LSHL, LEFT)
                            .lanewise(ASHR, RIGHT)
                            .and(LOW)
                            .convert(TO_FLOAT, 0);
                    word = HIGH_OFFSET == 0 ? word : fromMemorySegment(INTS, MEMORY, at + HIGH_OFFSET, ORDER);
                    FloatVector high =
                            (FloatVector) word.lanewise(ASHR, RIGHT).and(HIGH).convert(TO_FLOAT, 0);
                    low0 = low.fma(factor, low0);
                    high0 = high.fma(factor, high0);

                    word = SHARING > 1
                            ? word.lanewise(LSHL, 2 * LEFT)
                            : fromMemorySegment(INTS, MEMORY, at + apart, ORDER);
                    low = (FloatVector) word.lanewise(LSHL, LEFT)
                            .lanewise(ASHR, RIGHT)
                            .and(LOW)
                            .convert(TO_FLOAT, 0);
                    word = HIGH_OFFSET == 0 ? word : fromMemorySegment(INTS, MEMORY, at + apart + HIGH_OFFSET, ORDER);
                    high = (FloatVector) word.lanewise(ASHR, RIGHT).and(HIGH).convert(TO_FLOAT, 0);
                    low1 = low.fma(factor, low1);
                    high1 = high.fma(factor, high1);

                    word = SHARING > 2
                            ? word.lanewise(LSHL, 2 * LEFT)
                            : fromMemorySegment(INTS, MEMORY, at + 2 / SHARING * apart, ORDER);
                    low = (FloatVector) word.lanewise(LSHL, LEFT)
                            .lanewise(ASHR, RIGHT)
                            .and(LOW)
                            .convert(TO_FLOAT, 0);
                    word = HIGH_OFFSET == 0
                            ? word
                            : fromMemorySegment(INTS, MEMORY, at + 2 / SHARING * apart + HIGH_OFFSET, ORDER);
                    high = (FloatVector) word.lanewise(ASHR, RIGHT).and(HIGH).convert(TO_FLOAT, 0);
                    low2 = low.fma(factor, low2);
                    high2 = high.fma(factor, high2);

                    word = SHARING > 1
                            ? word.lanewise(LSHL, 2 * LEFT)
                            : fromMemorySegment(INTS, MEMORY, at + 3 * apart, ORDER);
                    low = (FloatVector) word.lanewise(LSHL, LEFT)
                            .lanewise(ASHR, RIGHT)
                            .and(LOW)
                            .convert(TO_FLOAT, 0);
                    word = HIGH_OFFSET == 0
                            ? word
                            : fromMemorySegment(INTS, MEMORY, at + 3 * apart + HIGH_OFFSET, ORDER);
                    high = (FloatVector) word.lanewise(ASHR, RIGHT).and(HIGH).convert(TO_FLOAT, 0);
                    low3 = low.fma(factor, low3);
                    high3 = high.fma(factor, high3);
                }
            }
            for (int i = 0; i < ROW_PANELS; i++) {
                FloatVector lowScale = FloatVector.broadcast(FLOATS, 1f);
                FloatVector highScale = lowScale;
                if (QUANTIZED) {
                    IntVector scales = fromMemorySegment(
                            INTS,
                            MEMORY,
                            (scalesAt + i * layout.panelScaleBytes + block * ROW_BYTES) & ADDRESS_BITS,
                            ORDER);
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
                FloatVector low = i == 0 ? low0 : i == 1 ? low1 : i == 2 ? low2 : low3;
                FloatVector high = i == 0 ? high0 : i == 1 ? high1 : i == 2 ? high2 : high3;
                long sum = sumsAt + i * 2L * VECTOR_BYTES;
                low.fma(lowScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum, ORDER))
                        .intoMemorySegment(MEMORY, sum, ORDER);
                high.fma(highScale, FloatVector.fromMemorySegment(FLOATS, MEMORY, sum + VECTOR_BYTES, ORDER))
                        .intoMemorySegment(MEMORY, sum + VECTOR_BYTES, ORDER);
            }
        }
    }
}
