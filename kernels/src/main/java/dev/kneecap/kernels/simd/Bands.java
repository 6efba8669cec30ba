package dev.kneecap.kernels.simd;

import dev.kneecap.kernels.Precision;
import java.util.Arrays;

/**
 * A few rows of working floats, stored in bands of {@link #WIDTH} columns. What a tile reads or adds to is then
 * contiguous; whole rows would each be a stream to the prefetcher, and crowd out those of the matrix.
 */
public final class Bands {
    /** A multiple of any tile's rows and of any panel's columns. */
    public static final int WIDTH = Precision.BLOCK;

    private final Scratch all;
    private final Scratch[] rows;
    /** While these are the sums of a quantized product, the scale of each column in the current block. */
    private final Scratch scales;

    public Bands(int rows, int columns) {
        all = new Scratch(size(rows, columns));
        scales = new Scratch(columns);
        this.rows = new Scratch[rows];
        Arrays.setAll(this.rows, row -> all.bandedRow(row, rows));
    }

    /** The floats that hold this many rows and columns. */
    public static int size(int rows, int columns) {
        return Math.multiplyExact(rows, (columns + WIDTH - 1) & -WIDTH);
    }

    public Scratch row(int row) {
        return rows[row];
    }

    /** Zeroes the bands that hold the first of the columns. */
    public void clear(int columns) {
        all.clear(0, size(rows.length, columns));
    }

    /** The address of the first float, after checking that there are these rows and columns. */
    long address(int rowCount, int columns) {
        if (rowCount != rows.length) {
            throw new IllegalArgumentException("a product of " + rowCount + " rows was given " + rows.length);
        }
        return all.address(0, size(rowCount, columns));
    }

    long scalesAddress(int columns) {
        return scales.address(0, columns);
    }

    /** The floats in the order that they are stored. */
    public Scratch all() {
        return all;
    }

    /** From the first float to the start of a column, in floats. */
    static long offset(int rows, long column) {
        return (column & -WIDTH) * rows + (column & (WIDTH - 1));
    }
}
