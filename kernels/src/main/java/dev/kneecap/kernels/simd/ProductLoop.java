package dev.kneecap.kernels.simd;

import dev.kneecap.kernels.Precision;
import java.lang.ref.Reference;

/** Multiplies a few f32 rows by part of a {@link Panels} matrix. Every product and both halves of attention run on it. */
public abstract class ProductLoop {
    /** The most left rows whose sums and operands fit AVX2's sixteen registers. */
    public static final int MAX_ROWS = 5;

    /** The panels that the loop for a single row takes at once. */
    public static final int ROW_PANELS = 4;

    /** The longest row of the left operand or of the sums. */
    public static final int MAX_LENGTH = 256;

    /** The distance between those rows: a constant, to fold into addresses, and no power of two, to spread in cache. */
    public static final int STRIDE = MAX_LENGTH + 16;

    static final int STRIDE_BYTES = STRIDE * Float.BYTES;

    private final Precision precision;
    private final int lanes;
    private final int panels;
    private final int lastRow;

    ProductLoop(Variant variant) {
        precision = variant.precision();
        lanes = variant.lanes();
        panels = variant.template() == RowLoop.class ? ROW_PANELS : 1;
        lastRow = (variant.rows() - 1) * STRIDE;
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

    /** The tiles that these rows take. */
    public static int tiles(int rows) {
        return Math.ceilDiv(rows, MAX_ROWS);
    }

    /** Where a tile starts when rows are shared out evenly; the tile after the last gives the end. */
    public static int firstRow(int tile, int rows) {
        return tile * rows / tiles(rows);
    }

    /**
     * Adds the product of {@code depth} elements of each left row, the first at {@code from}, and as many rows of the
     * panel, the first being {@code row}, to the sums at {@code to}. Both numbers are multiples of {@link
     * Panels#PLANES}, and of a block if the matrix is quantized.
     */
    public final void accumulate(
            Scratch left, int from, Panels right, long panel, int row, int depth, Scratch sums, int to) {
        if (right.precision != precision || right.lanes != lanes || (panel & (panels - 1)) != 0) {
            throw new IllegalArgumentException("the loop was made for other panels");
        }
        try {
            run(
                    left.address(from, lastRow + depth),
                    right.address(panel, panels, row, depth),
                    right,
                    precision.isQuantized() ? right.scalesAddress(panel, row) : 0,
                    depth,
                    sums.address(to, lastRow + panels * 2 * lanes),
                    Integer.MIN_VALUE);
        } finally {
            Reference.reachabilityFence(left);
            Reference.reachabilityFence(right);
            Reference.reachabilityFence(sums);
        }
    }

    /**
     * The loop itself, on checked addresses.
     *
     * @param never no step's number. A test against it before each plane is a fence to the JIT's scheduler, which would
     *     otherwise load the operands of all the planes first, and spill the sums to make room
     */
    abstract void run(long left, long right, Panels layout, long scalesAt, int depth, long sums, int never);
}
