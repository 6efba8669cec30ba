package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.INTS;
import static dev.kneecap.kernels.simd.Lanes.VECTOR_BYTES;
import static dev.kneecap.kernels.simd.Unchecked.ADDRESS_BITS;
import static dev.kneecap.kernels.simd.Unchecked.MEMORY;
import static dev.kneecap.kernels.simd.Unchecked.ORDER;
import static dev.kneecap.kernels.simd.Variant.F16_MASK;
import static dev.kneecap.kernels.simd.Variant.F16_SHIFT;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.kneecap.kernels.Precision;
import jdk.incubator.vector.IntVector;

/** The scales of a quantized block, as the factors that a kernel multiplies its sums by. */
final class Scales {

    private Scales() {}

    /** Corrects a widened f16, and the integers that it multiplies for being at the top of their words. */
    static float gain(Precision precision) {
        return Math.scalb(1f, 112 - (Integer.SIZE - precision.bits()));
    }

    /** Widens these bytes of scales to twice as many of floats. Both addresses are checked. */
    static void widen(long from, int bytes, float gain, long to) {
        for (long next = from, low = to; next != from + bytes; next += VECTOR_BYTES, low += 2 * VECTOR_BYTES) {
            IntVector word = IntVector.fromMemorySegment(INTS, MEMORY, next & ADDRESS_BITS, ORDER);
            word.lanewise(LSHL, 16)
                    .lanewise(ASHR, F16_SHIFT)
                    .and(F16_MASK)
                    .reinterpretAsFloats()
                    .mul(gain)
                    .intoMemorySegment(MEMORY, low & ADDRESS_BITS, ORDER);
            word.lanewise(ASHR, F16_SHIFT)
                    .and(F16_MASK)
                    .reinterpretAsFloats()
                    .mul(gain)
                    .intoMemorySegment(MEMORY, (low & ADDRESS_BITS) + VECTOR_BYTES, ORDER);
        }
    }
}
