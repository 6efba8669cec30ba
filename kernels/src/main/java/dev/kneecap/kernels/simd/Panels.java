package dev.kneecap.kernels.simd;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * A matrix off the heap, laid out for {@link ProductLoop}.
 *
 * <p>It is cut into panels of columns two vectors wide, each stored row by row, so a product reads forward. Below 32
 * bits, column {@code j} of a panel shares a word with column {@code j + lanes}, in the word's top bits, and one load
 * widens to two vectors with no shuffle. Quantized panels fill the rest of each other's words: two or four of them are
 * the same stream, read at different byte offsets.
 *
 * <p>Rows are dealt in turn to {@link #PLANES} distant regions. Java cannot prefetch, and a core's own prefetcher keeps
 * more reads in flight for several streams than for one.
 */
public final class Panels {
    public static final int PLANES = 2;

    private static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;

    private static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ORDER);
    private static final ValueLayout.OfShort HALF = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ORDER);
    private static final int PAGE_BYTES = 4096;

    /** Keeps the planes out of each other's cache sets, and holds the bytes by which an offset load overhangs. */
    private static final int PLANE_PADDING = 17 * 64;

    private final MemorySegment memory;

    final Precision precision;
    final int lanes;
    final long planeBytes;
    final long panelScaleBytes;
    final long streamBytes;

    private final long base;
    private final int rows;
    private final long panels;

    private final int rowBytes;
    private final int sharingShift;

    /** Zeroed. {@code rows} is a multiple of {@link #PLANES}, and of a block if the precision is quantized. */
    public Panels(int rows, long panels, Precision precision, int lanes, Arena arena) {
        this.rows = rows;
        this.panels = panels;
        this.precision = precision;
        this.lanes = lanes;
        rowBytes = rowBytes(precision, lanes);
        int sharing = sharing(precision);
        sharingShift = Integer.numberOfTrailingZeros(sharing);
        panelScaleBytes = (long) rows / Precision.BLOCK * rowBytes;
        streamBytes = (long) rows / PLANES * rowBytes;
        planeBytes = Math.ceilDiv(panels, sharing) * streamBytes + PLANE_PADDING;
        memory = arena.allocate(precision.isQuantized() ? scalesAt(panels, 0) : PLANES * planeBytes, PAGE_BYTES);
        base = memory.address();
    }

    /** The panels in one stream. */
    static int sharing(Precision precision) {
        return Math.max(1, Short.SIZE / precision.bits());
    }

    /** The step from one of a plane's rows to the next. */
    static int rowBytes(Precision precision, int lanes) {
        return (precision == Precision.F32 ? 2 : 1) * lanes * Integer.BYTES;
    }

    /** The columns of a panel. */
    public int width() {
        return 2 * lanes;
    }

    /** The loop that multiplies this many rows, up to {@link ProductLoop#MAX_ROWS}, by one panel. */
    public ProductLoop tileLoop(int leftRows) {
        return new Variant(TileLoop.class, precision, lanes, leftRows).loop();
    }

    /** The loop that multiplies one row by {@link ProductLoop#ROW_PANELS} panels. */
    public ProductLoop rowLoop() {
        return new Variant(RowLoop.class, precision, lanes, 1).loop();
    }

    public Panels copy(Arena arena) {
        Panels copy = new Panels(rows, panels, precision, lanes, arena);
        copy.memory.copyFrom(memory);
        return copy;
    }

    /** For a precision that is not quantized. */
    public void copyPanels(long from, long to, int count) {
        for (int plane = 0; plane < PLANES; plane++) {
            MemorySegment.copy(memory, at(from, plane), memory, at(to, plane), count * streamBytes);
        }
    }

    /** The bits of an element, for {@link Precision#decode}. Columns count from the first of {@code panel}. */
    public int get(long panel, int row, int column) {
        return memory.get(WORD, wordAt(panel, row, column)) >>> shift(column);
    }

    /** The value must be finite: the loops read an f16 infinity as 65,536. */
    public void set(long panel, int row, int column, int code) {
        long at = wordAt(panel, row, column);
        int mask = (-1 >>> (Integer.SIZE - precision.bits())) << shift(column);
        memory.set(WORD, at, (memory.get(WORD, at) & ~mask) | ((code << shift(column)) & mask));
    }

    /** Sets the f16 scale of the block that starts at {@code row}. Scales are stored like an f16 panel's rows. */
    public void setScale(long panel, int row, int column, short scale) {
        long at = scalesAt(panel + panelOf(column), row) + (long) (column & (lanes - 1)) * Integer.BYTES;
        memory.set(HALF, at + (isHigh(column) ? Short.BYTES : 0), scale);
    }

    /** The address that a panel's row is loaded from, after checking the part that a loop will read. */
    long address(long panel, int count, int row, int depth) {
        Objects.checkFromIndexSize(panel, count, panels);
        Objects.checkFromIndexSize(row, depth, rows);
        // Throws if the arena is closed, or confined to another thread.
        memory.get(HALF, 0);
        return base + at(panel, row);
    }

    long scalesAddress(long panel, int row) {
        return base + scalesAt(panel, row);
    }

    private long at(long panel, int row) {
        long offset = (panel & ((1 << sharingShift) - 1)) * (Integer.BYTES >> sharingShift);
        return row % PLANES * planeBytes
                + (panel >> sharingShift) * streamBytes
                + (long) (row / PLANES) * rowBytes
                + PLANE_PADDING
                - offset;
    }

    private long scalesAt(long panel, int row) {
        return PLANES * planeBytes + panel * panelScaleBytes + (long) (row / Precision.BLOCK) * rowBytes;
    }

    private long wordAt(long panel, int row, int column) {
        int word = column & (rowBytes / Integer.BYTES - 1);
        return at(panel + panelOf(column), row) + (long) word * Integer.BYTES;
    }

    private int panelOf(int column) {
        return column >> Integer.numberOfTrailingZeros(width());
    }

    private boolean isHigh(int column) {
        return (column & lanes) != 0;
    }

    private int shift(int column) {
        return precision == Precision.F32 ? 0 : Integer.SIZE - (isHigh(column) ? 1 : 2) * precision.bits();
    }
}
