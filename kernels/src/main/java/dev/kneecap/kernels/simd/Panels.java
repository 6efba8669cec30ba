package dev.kneecap.kernels.simd;

import static dev.kneecap.kernels.simd.Lanes.COUNT;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * How a matrix lies in memory for {@link TiledProduct}, which reads it from first byte to last.
 *
 * <p>It is cut into panels of columns two vectors wide, and those into tiles of a few rows. Tiles are stored left to
 * right and then top to bottom, each row by row. Below 32 bits, column {@code j} of a panel shares a word with column
 * {@code j + lanes}, in the word's top bits, so one load widens to two vectors with no shuffle.
 *
 * <p>Columns that are too few for such panels are folded: a panel is one vector wide, and a word pairs two rows.
 *
 * <p>A quantized matrix has two or four panels, which fill the rest of each other's words and so are the same bytes
 * read at different offsets. A tile is a block, and the panels' scales come before it, each like an f16 panel's row.
 */
public final class Panels {

    /** The widest vector, so that a size is valid on every machine or on none. */
    public static final int SIZE_STEP = 16;

    private static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;
    private static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ORDER);
    private static final ValueLayout.OfShort HALF = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ORDER);

    final Precision precision;
    final int rows;
    final int columns;

    final boolean folded;
    final int panelColumns;
    final int tileRows;
    private final int stepBytes;
    /** From a tile to the one on its right. */
    final int panelBytes;
    /** From a tile to the one below it. */
    final int bandBytes;
    /** What comes before the first tile of a band. */
    final int scaleBytes;

    /** Both sizes are multiples of {@link #SIZE_STEP}. For a quantized matrix they are a multiple of a block, and {@link #strip}. */
    public Panels(int rows, int columns, Precision precision) {
        if (precision.isQuantized()
                ? rows % Precision.BLOCK != 0 || columns != strip(precision)
                : (rows | columns) % SIZE_STEP != 0) {
            throw new IllegalArgumentException("no layout for " + rows + " x " + columns + " of " + precision.key());
        }
        this.rows = rows;
        this.columns = columns;
        this.precision = precision;

        folded = columns % (2 * COUNT) != 0;
        panelColumns = folded ? COUNT : 2 * COUNT;
        tileRows = Math.min(Integer.lowestOneBit(rows), Bands.WIDTH);
        stepBytes = stepBytes(precision);
        panelBytes = precision.isQuantized()
                ? -Integer.BYTES / sharing(precision)
                : (int) precision.bytes((long) tileRows * panelColumns);
        bandBytes = (int) precision.bytes((long) tileRows * columns);
        scaleBytes = precision.isQuantized() ? columns * Short.BYTES : 0;
    }

    /** The two vectors that a kernel takes from a tile at each step. */
    static int stepBytes(Precision precision) {
        return (precision == Precision.F32 ? 2 : 1) * COUNT * Integer.BYTES;
    }

    /** The panels whose elements share a word. */
    static int sharing(Precision precision) {
        return Math.max(1, Short.SIZE / precision.bits());
    }

    /** The columns of two panels, or of all that share their words. */
    public static int strip(Precision precision) {
        return Math.max(2, sharing(precision)) * 2 * COUNT;
    }

    public boolean isLike(Panels other) {
        return rows == other.rows && columns == other.columns && precision == other.precision;
    }

    /** The size of this many rows, in whole tiles. */
    public long bytes(int depth) {
        return bandAt(depth + tileRows - 1);
    }

    /** The bits of an element of the matrix at {@code start}, for {@link Precision#decode}. */
    public int get(MemorySegment memory, long start, int row, int column) {
        return memory.get(WORD, start + wordAt(row, column)) >>> shift(row, column);
    }

    /** The value must be finite: the loops read an f16 infinity as 65,536. */
    public void set(MemorySegment memory, long start, int row, int column, int code) {
        long at = start + wordAt(row, column);
        int shift = shift(row, column);
        int mask = (-1 >>> (Integer.SIZE - precision.bits())) << shift;
        memory.set(WORD, at, (memory.get(WORD, at) & ~mask) | ((code << shift) & mask));
    }

    /** Sets the f16 scale of the block that holds this element. */
    public void setScale(MemorySegment memory, long start, int row, int column, short scale) {
        long word = bandAt(row) + (long) panelOf(column) * stepBytes + (column & (COUNT - 1L)) * Integer.BYTES;
        memory.set(HALF, start + word + (isHigh(row, column) ? Short.BYTES : 0), scale);
    }

    private long wordAt(int row, int column) {
        int step = (row & (tileRows - 1)) >> (folded ? 1 : 0);
        int word = (column & (COUNT - 1)) + (precision == Precision.F32 && isHigh(row, column) ? COUNT : 0);
        return bandAt(row) + (scaleBytes + panelOf(column) * panelBytes + step * stepBytes + word * Integer.BYTES);
    }

    private long bandAt(int row) {
        return (long) (row >> Integer.numberOfTrailingZeros(tileRows)) * bandBytes;
    }

    private int panelOf(int column) {
        return column >> Integer.numberOfTrailingZeros(panelColumns);
    }

    private boolean isHigh(int row, int column) {
        return (folded ? row & 1 : column & COUNT) != 0;
    }

    private int shift(int row, int column) {
        return precision == Precision.F32 ? 0 : Integer.SIZE - (isHigh(row, column) ? 1 : 2) * precision.bits();
    }
}
