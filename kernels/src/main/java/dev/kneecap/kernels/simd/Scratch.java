package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.COUNT;
import static dev.kneecap.kernels.simd.Lanes.FLOATS;
import static dev.kneecap.kernels.simd.Unchecked.ADDRESS_BITS;
import static dev.kneecap.kernels.simd.Unchecked.MEMORY;
import static dev.kneecap.kernels.simd.Unchecked.ORDER;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static jdk.incubator.vector.VectorOperators.LSHL;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * A kernel's working floats, aligned and off the heap, and the loops over them. Places count floats. A loop takes whole
 * vectors, so it may run on to the end of the last one. None takes or gives a vector, so none depends on being inlined.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A loop that throws makes no more accesses.
public final class Scratch {
    public static final float LOG2_E = (float) (1 / Math.log(2));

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
    /** More than one if this is a row of {@link Bands}. */
    private final int rows;

    public Scratch(int size) {
        this(Arena.ofAuto().allocate(bytes(size), LINE_BYTES), size, 1);
    }

    private Scratch(MemorySegment memory, int size, int rows) {
        this.memory = memory;
        this.size = size;
        this.rows = rows;
        base = memory.address();
    }

    Scratch bandedRow(int row, int rowCount) {
        return new Scratch(memory.asSlice(bytes((long) row * Bands.WIDTH)), size / rowCount, rowCount);
    }

    public int size() {
        return size;
    }

    public MemorySegment memory() {
        return memory;
    }

    /** The address of a range's first float, after checking the range. */
    long address(int from, long length) {
        return at(Objects.checkFromIndexSize(from, length, size));
    }

    /** Where a loop over whole vectors ends, after checking them. Like {@link TileLoop}'s, such a loop is not counted. */
    private long end(int from, int length) {
        if (from % COUNT != 0 || length < 0) {
            throw new IllegalArgumentException("no vectors cover " + length + " floats from " + from);
        }
        return (long) Objects.checkFromIndexSize(from, Lanes.padded(length), size) + Lanes.padded(length);
    }

    private long at(long place) {
        return (base + bytes(Bands.offset(rows, place))) & ADDRESS_BITS;
    }

    private static long bytes(long floats) {
        return floats * Float.BYTES;
    }

    public void set(int place, float value) {
        memory.setAtIndex(JAVA_FLOAT_UNALIGNED, Bands.offset(rows, place), value);
    }

    /** Copies floats in, and fills what is left of the last vector with {@code padding}. */
    public void load(MemorySegment source, long first, int to, int length, float padding) {
        for (int done = 0, count; done < length; done += count) {
            count = contiguous(to + done, length - done);
            MemorySegment.copy(source, bytes(first + done), memory, bytes(Bands.offset(rows, to + done)), bytes(count));
        }
        pad(to, length, padding);
    }

    /** Copies floats in, times a factor, to places {@code stride} apart. Not for a row of bands. */
    void spread(MemorySegment source, long first, int count, float factor, int to, int stride) {
        long at = address(to, (count - 1L) * stride + 1);
        for (long i = first; i != first + count; i++, at += bytes(stride)) {
            MEMORY.set(JAVA_FLOAT_UNALIGNED, at & ADDRESS_BITS, factor * source.getAtIndex(JAVA_FLOAT_UNALIGNED, i));
        }
        Reference.reachabilityFence(this);
    }

    public void pad(int from, int length, float padding) {
        pad(from, length, COUNT, padding);
    }

    /** Fills the places after {@code length} up to a multiple of {@code step}, which is a power of two. */
    public void pad(int from, int length, int step, float padding) {
        for (int i = length; (i & (step - 1)) != 0; i++) {
            set(from + i, padding);
        }
    }

    public void store(int from, int length, MemorySegment target, long first) {
        for (int done = 0, count; done < length; done += count) {
            count = contiguous(from + done, length - done);
            MemorySegment.copy(
                    memory, bytes(Bands.offset(rows, from + done)), target, bytes(first + done), bytes(count));
        }
    }

    private int contiguous(int place, int most) {
        return rows == 1 ? most : Math.min(most, Bands.WIDTH - place % Bands.WIDTH);
    }

    public void clear(int from, int length) {
        for (long i = from, end = end(from, length); i != end; i += COUNT) {
            FloatVector.zero(FLOATS).intoMemorySegment(MEMORY, at(i), ORDER);
        }
        Reference.reachabilityFence(this);
    }

    public void scale(int from, int length, float factor) {
        for (long i = from, end = factor == 1 ? from : end(from, length); i != end; i += COUNT) {
            long at = at(i);
            FloatVector.fromMemorySegment(FLOATS, MEMORY, at, ORDER).mul(factor).intoMemorySegment(MEMORY, at, ORDER);
        }
        Reference.reachabilityFence(this);
    }

    /** The greatest of the values and {@code floor}. NaNs are passed over. */
    public float max(int from, int length, float floor) {
        FloatVector greatest = FloatVector.broadcast(FLOATS, floor);
        for (long i = from, end = end(from, length); i != end; i += COUNT) {
            FloatVector value = FloatVector.fromMemorySegment(FLOATS, MEMORY, at(i), ORDER);
            // Faster than max(), which has to order NaNs and signed zeros.
            greatest = greatest.blend(value, value.compare(VectorOperators.GT, greatest));
        }
        Reference.reachabilityFence(this);
        return greatest.compare(VectorOperators.GT, floor).anyTrue()
                ? greatest.reduceLanes(VectorOperators.MAX)
                : floor;
    }

    /** Replaces each value with {@code gain * 2^(rate * (value - max))}, and gives their sum. No exponent is above 0. */
    public float exp2(int from, int length, float max, float rate, float gain) {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (long i = from, end = end(from, length); i != end; i += COUNT) {
            long at = at(i);
            FloatVector exponent = FloatVector.fromMemorySegment(FLOATS, MEMORY, at, ORDER)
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
            power.intoMemorySegment(MEMORY, at, ORDER);
            // The JIT cannot always tell the class of a vector that a loop carries, and then boxes for a call on it.
            sum = power.add(sum);
        }
        Reference.reachabilityFence(this);
        return sum.reduceLanes(VectorOperators.ADD);
    }
}
