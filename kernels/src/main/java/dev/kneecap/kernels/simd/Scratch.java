package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static jdk.incubator.vector.VectorOperators.LSHL;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.Objects;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * A kernel's working floats, aligned and off the heap, and the loops over them. Places count floats. A loop takes whole
 * vectors, so it may run on to the end of the last one. None takes or gives a vector, so none depends on being inlined.
 */
public final class Scratch {
    public static final float LOG2_E = (float) (1 / Math.log(2));

    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int LINE_BYTES = 64;

    /** Adding this rounds a small float to an integer, and leaves that integer plus f32's bias in the low bits. */
    private static final float ROUNDER = 0x1.8p23f + 127;

    private static final float LEAST_EXPONENT = -125;

    // The Taylor series of 2^x, good to 2e-7 on [-1/2, 1/2]. The API's own EXP is a vector only on some platforms.
    private static final float C1 = (float) Math.log(2);
    private static final float C2 = C1 * C1 / 2;
    private static final float C3 = C2 * C1 / 3;
    private static final float C4 = C3 * C1 / 4;
    private static final float C5 = C4 * C1 / 5;
    private static final float C6 = C5 * C1 / 6;

    private final MemorySegment memory;
    private final long base;
    private final int size;

    public Scratch(int size) {
        this.size = size;
        memory = Arena.ofAuto().allocate(bytes(size), LINE_BYTES);
        base = memory.address();
    }

    public int size() {
        return size;
    }

    public MemorySegment memory() {
        return memory;
    }

    /** The address of a range, after checking it. */
    long address(int from, int length) {
        return base + bytes(Objects.checkFromIndexSize(from, length, size));
    }

    private static long bytes(long floats) {
        return floats * Float.BYTES;
    }

    public void set(int place, float value) {
        memory.setAtIndex(JAVA_FLOAT_UNALIGNED, place, value);
    }

    /** Copies floats in, and fills what is left of the last vector with {@code padding}. */
    public void load(MemorySegment source, long first, int to, int length, float padding) {
        MemorySegment.copy(source, bytes(first), memory, bytes(to), bytes(length));
        pad(to, length, padding);
    }

    public void pad(int from, int length, float padding) {
        for (int i = length; i % COUNT != 0; i++) {
            set(from + i, padding);
        }
    }

    public void store(int from, int length, MemorySegment target, long first) {
        MemorySegment.copy(memory, bytes(from), target, bytes(first), bytes(length));
    }

    public void clear(int from, int length) {
        for (int i = from; i < from + length; i += COUNT) {
            FloatVector.zero(FLOATS).intoMemorySegment(memory, (long) i * Float.BYTES, ORDER);
        }
    }

    public void scale(int from, int length, float factor) {
        for (int i = from; factor != 1 && i < from + length; i += COUNT) {
            long at = (long) i * Float.BYTES;
            FloatVector.fromMemorySegment(FLOATS, memory, at, ORDER).mul(factor).intoMemorySegment(memory, at, ORDER);
        }
    }

    /** The greatest of the values and {@code floor}. NaNs are passed over. */
    public float max(int from, int length, float floor) {
        FloatVector greatest = FloatVector.broadcast(FLOATS, floor);
        for (int i = from; i < from + length; i += COUNT) {
            FloatVector value = FloatVector.fromMemorySegment(FLOATS, memory, (long) i * Float.BYTES, ORDER);
            // Faster than max(), which has to order NaNs and signed zeros.
            greatest = greatest.blend(value, value.compare(VectorOperators.GT, greatest));
        }
        return greatest.reduceLanes(VectorOperators.MAX);
    }

    /** Replaces each value with {@code gain * 2^(rate * (value - max))}, and gives their sum. No exponent is above 0. */
    public float exp2(int from, int length, float max, float rate, float gain) {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = from; i < from + length; i += COUNT) {
            long at = (long) i * Float.BYTES;
            FloatVector exponent = FloatVector.fromMemorySegment(FLOATS, memory, at, ORDER)
                    .sub(max)
                    .mul(rate);
            FloatVector rounded = exponent.add(ROUNDER);
            FloatVector x = exponent.sub(rounded.sub(ROUNDER));
            FloatVector whole = rounded.reinterpretAsInts().lanewise(LSHL, 23).reinterpretAsFloats();
            FloatVector series = FloatVector.broadcast(FLOATS, C6)
                    .fma(x, FloatVector.broadcast(FLOATS, C5))
                    .fma(x, FloatVector.broadcast(FLOATS, C4))
                    .fma(x, FloatVector.broadcast(FLOATS, C3))
                    .fma(x, FloatVector.broadcast(FLOATS, C2))
                    .fma(x, FloatVector.broadcast(FLOATS, C1))
                    .fma(x, FloatVector.broadcast(FLOATS, 1f));
            FloatVector power = series.mul(whole.mul(gain)).blend(0f, exponent.lt(LEAST_EXPONENT));
            power.intoMemorySegment(memory, at, ORDER);
            sum = sum.add(power);
        }
        return sum.reduceLanes(VectorOperators.ADD);
    }
}
