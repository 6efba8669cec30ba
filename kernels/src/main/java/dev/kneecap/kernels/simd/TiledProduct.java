package dev.kneecap.kernels.simd;

import dev.kneecap.kernels.Precision;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;

/**
 * Multiplies a fixed number of f32 rows by a matrix. Every product and both halves of attention run on it.
 *
 * <p>Java cannot prefetch, so the order of reads is chosen for a core's own prefetcher. That keeps more reads in flight
 * for two long streams than for one, and loses track of them among many. So the matrix comes in parts,
 * each laid out as {@link Panels}, and a tile is taken from each in turn; and the left rows and the sums
 * are {@link Bands}, one more stream each.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A loop that throws makes no more accesses.
public final class TiledProduct {
    /** One stream is slower, and so are three or four. */
    public static final int BEST_PARTS = 2;

    /** The most left rows whose sums and operands fit the registers: 32 of them with 512 bits, and otherwise 16. */
    private static final int MAX_ROWS = Lanes.BITS == 512 ? 8 : 5;

    /** A folded tile takes two factors from each row at a step. */
    private static final int MAX_FOLDED_ROWS = 4;

    /** The matrix rows that each slice passes over in turn: enough for long streams, and few enough to stay in cache. */
    private static final int PASS_ROWS = 1024;

    /** How the parts make up the matrix. */
    public enum Join {
        SIDE_BY_SIDE,
        STACKED
    }

    /** The left rows that one kernel takes. */
    private record Slice(TileKernel kernel, int first, int height) {}

    private final Panels layout;
    private final int partRows;
    private final int partColumns;
    private final int leftRows;
    private final boolean interleaved;
    /** What one run of a kernel covers. */
    private final int runColumns;

    private final float scaleGain;
    private final int tallest;
    private final Slice[] slices;

    /** Interleaved left rows are read in order of address, which is faster, but only {@link #interleave} writes them. */
    public TiledProduct(Panels layout, Join join, int leftRows, boolean interleaved) {
        if (layout.precision.isQuantized() && (join == Join.STACKED || !interleaved)) {
            throw new IllegalArgumentException("quantized parts go side by side, with interleaved rows");
        }
        this.layout = layout;
        this.leftRows = leftRows;
        this.interleaved = interleaved;
        partRows = join == Join.STACKED ? layout.rows : 0;
        partColumns = join == Join.STACKED ? 0 : layout.columns;
        boolean allPanels = leftRows == 1 && layout.precision.isQuantized();
        runColumns = allPanels ? layout.columns : layout.panelColumns;
        scaleGain = Scales.gain(layout.precision);
        tallest = Math.min(leftRows, layout.folded ? MAX_FOLDED_ROWS : MAX_ROWS);
        slices = new Slice[Math.ceilDiv(leftRows, tallest)];
        Arrays.setAll(slices, i -> slice(allPanels ? RowLoop.class : TileLoop.class, i));
    }

    /** Only the first slice waits for memory, so it takes all the rows that it can. The others share the rest evenly. */
    private int firstRow(int slice) {
        return slice <= 1 ? slice * tallest : tallest + (slice - 1) * (leftRows - tallest) / (slices.length - 1);
    }

    private Slice slice(Class<? extends TileKernel> template, int index) {
        int first = firstRow(index);
        int height = firstRow(index + 1) - first;
        int steps = layout.folded ? layout.tileRows / 2 : layout.tileRows;
        var variant = new Variant(template, layout.precision, layout.folded, steps, height, interleaved);
        return new Slice(variant.kernel(), first, height);
    }

    /**
     * The factor by which the caller scales the left rows before the product, and the sums after it.
     *
     * <p>The Vector API cannot convert f16 lanes. Moving an f16's bits into an f32's places gives exactly its value
     * times 2^-112, subnormals included. Half of the correction on each side keeps both far from f32's limits.
     */
    public static float gain(Precision precision) {
        return precision == Precision.F16 ? 0x1p56f : 1;
    }

    /** Copies in f32 rows of this length, from the float at {@code first}, times a factor. Pads them with zeros. */
    public void interleave(MemorySegment rows, long first, int length, float factor, Scratch left) {
        for (int top = 0, to = 0; top < length; top += Bands.WIDTH) {
            int count = Math.min(Bands.WIDTH, length - top);
            if (count < Bands.WIDTH) {
                left.clear(to, Bands.WIDTH * leftRows);
            }
            for (Slice slice : slices) {
                for (int row = 0; row < slice.height; row++) {
                    long from = first + (long) (slice.first + row) * length + top;
                    left.spread(rows, from, count, factor, to + row, slice.height);
                }
                to += Bands.WIDTH * slice.height;
            }
        }
    }

    /**
     * Adds the product of the left rows and the matrix's top left corner to the sums. It takes whole tiles: left
     * elements from {@code depth} to the end of a tile must be zeros, and sums from {@code columns} to the end of a
     * panel are spoilt.
     *
     * @param left the floats of {@link Bands}, or what {@link #interleave} wrote
     * @param starts where in {@code memory} each part starts
     */
    public void accumulate(Scratch left, MemorySegment memory, long[] starts, int depth, int columns, Bands sums) {
        if (depth < 1 || columns < 1 || (partRows > 0 ? columns > layout.columns : depth > layout.rows)) {
            throw new IllegalArgumentException("the matrix has no corner of " + depth + " x " + columns);
        }
        long partBytes = layout.bytes(Math.min(depth, layout.rows));
        for (int part = 0; part * partRows < depth && part * partColumns < columns; part++) {
            Objects.checkFromIndexSize(starts[part], partBytes, memory.byteSize());
        }
        long leftAt = left.address(0, Bands.size(leftRows, depth));
        long sumsAt = sums.address(leftRows, Math.ceilDiv(columns, runColumns) * runColumns);
        long scalesAt = sums.scalesAddress(
                layout.precision.isQuantized() ? Math.ceilDiv(columns, layout.columns) * layout.columns : 0);
        long base = Unchecked.address(memory);
        for (int top = 0; top < Math.min(depth, layout.rows); top += PASS_ROWS) {
            for (Slice slice : slices) {
                long down = 4L * Bands.WIDTH * slice.first;
                walk(slice, leftAt + down, base, starts, top, depth, columns, sumsAt + down, scalesAt);
            }
        }
        Reference.reachabilityFence(left);
        Reference.reachabilityFence(memory);
        Reference.reachabilityFence(sums);
    }

    private void walk(
            Slice slice,
            long left,
            long base,
            long[] starts,
            int from,
            int depth,
            int columns,
            long sums,
            long scales) {
        TileKernel kernel = slice.kernel;
        int depthStride = interleaved ? slice.height : 1;
        long band = base + layout.bytes(from);
        int to = Math.min(from + PASS_ROWS, Math.min(depth, layout.rows));
        for (int top = from; top < to; top += layout.tileRows, band += layout.bandBytes) {
            long tile = band + layout.scaleBytes;
            for (int part = 0, column = 0; layout.scaleBytes > 0 && column < columns; part++, column += partColumns) {
                Scales.widen(starts[part] + band, layout.scaleBytes, scaleGain, scales + 4L * column);
            }
            for (int edge = 0; edge < layout.columns; edge += runColumns) {
                for (int part = 0, row = top, column = edge; row < depth && column < columns; part++) {
                    long start = starts[part];
                    long factors = (long) (row & -Bands.WIDTH) * leftRows + (row & (Bands.WIDTH - 1L)) * depthStride;
                    kernel.run(
                            left + 4 * factors,
                            start + tile,
                            scales + 4L * column,
                            sums + 4 * Bands.offset(leftRows, column));
                    row += partRows;
                    column += partColumns;
                }
                tile += layout.panelBytes;
            }
        }
    }
}
