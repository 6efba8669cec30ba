package dev.kneecap.kernels.simd;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The layout of a matrix that {@link PanelProduct} reads as one sequential stream: panels of {@link #WIDTH} columns,
 * one after another, each stored row by row. In a 16-bit row, column {@code j} shares a 32-bit word with column {@code
 * j + WIDTH / 2}, so that one load widens to two vectors with no shuffle.
 */
public record Panels(int rows, int columns, Precision precision) {
    /** Two vectors. */
    public static final int WIDTH = 2 * Lanes.COUNT;

    static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;
    private static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ORDER);
    private static final ValueLayout.OfShort HALF = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ORDER);

    public Panels {
        if (rows < 1 || columns < 1 || columns % WIDTH != 0) {
            throw new IllegalArgumentException(
                    "a " + rows + " x " + columns + " matrix is not whole panels of " + WIDTH + " columns");
        }
    }

    public long bytes() {
        return (long) rows * columns * precision.bytes();
    }

    long panelBytes() {
        return (long) rows * WIDTH * precision.bytes();
    }

    /** An element of the matrix that starts at byte {@code base}. */
    public float get(MemorySegment memory, long base, int row, int column) {
        long at = base + offset(row, column);
        return precision.decode(precision == Precision.F32 ? memory.get(WORD, at) : memory.get(HALF, at));
    }

    /** The value must be finite in this precision: {@link PanelProduct} reads an f16 infinity as 65,536. */
    public void set(MemorySegment memory, long base, int row, int column, float value) {
        long at = base + offset(row, column);
        if (precision == Precision.F32) {
            memory.set(WORD, at, precision.encode(value));
        } else {
            memory.set(HALF, at, (short) precision.encode(value));
        }
    }

    private long offset(int row, int column) {
        int inPanel = column & (WIDTH - 1);
        int place = precision == Precision.F32 ? inPanel : 2 * (inPanel & (Lanes.COUNT - 1)) + inPanel / Lanes.COUNT;
        return ((long) (column - inPanel) * rows + (long) row * WIDTH + place) * precision.bytes();
    }
}
