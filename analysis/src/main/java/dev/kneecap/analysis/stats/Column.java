package dev.kneecap.analysis.stats;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One number for each request; NaN is a missing value. A column takes no memory, and arithmetic on it no time, while
 * all its values are the same, as most of a simulation's are.
 */
public final class Column {
    private double constant;
    private double @Nullable [] values;
    private int capacity;
    private boolean written;

    public Column(int capacity) {
        this.capacity = capacity;
    }

    public static Column constant(double value) {
        var column = new Column(0);
        column.constant = value;
        return column;
    }

    public static Column of(double... values) {
        var column = new Column(values.length);
        column.values = values;
        return column;
    }

    /** A row that was never set holds no meaningful value. */
    public void set(int row, double value) {
        double[] array = values;
        if (array != null) {
            array[row] = value;
        } else if (Double.doubleToRawLongBits(value) != Double.doubleToRawLongBits(constant) || !written) {
            diverge(row, value);
        }
    }

    private void diverge(int row, double value) {
        if (written) {
            values = dense(capacity);
            values[row] = value;
        } else {
            constant = value;
            written = true;
        }
    }

    public double get(int row) {
        double[] array = values;
        return array != null ? array[row] : constant;
    }

    public void resize(int newCapacity) {
        capacity = newCapacity;
        if (values != null && values.length < newCapacity) {
            values = Arrays.copyOf(values, newCapacity);
        }
    }

    public boolean isConstant() {
        return values == null;
    }

    public double sum(int rows) {
        return values == null ? constant * rows : Arrays.stream(values, 0, rows).reduce(0, Double::sum);
    }

    public Column plus(Column other) {
        return plus(other, 1);
    }

    public Column minus(Column other) {
        return plus(other, -1);
    }

    private Column plus(Column other, double sign) {
        if (other.isConstant() && (other.constant == 0 || isConstant())) {
            return isConstant() ? constant(constant + sign * other.constant) : this;
        }
        double[] sums = new double[Math.max(capacity, other.capacity)];
        double[] left = dense(sums.length);
        double[] right = other.dense(sums.length);
        for (int row = 0; row < sums.length; row++) {
            sums[row] = left[row] + sign * right[row];
        }
        return of(sums);
    }

    /** Missing where the divisor is not above zero. */
    public Column per(Column divisor) {
        if (divisor.isConstant() && (divisor.constant == 1 || isConstant())) {
            return isConstant() ? constant(ratio(constant, divisor.constant)) : this;
        }
        double[] ratios = new double[Math.max(capacity, divisor.capacity)];
        for (int row = 0; row < ratios.length; row++) {
            ratios[row] = ratio(get(row), divisor.get(row));
        }
        return of(ratios);
    }

    /** Missing where the other column is not above zero. */
    public Column onlyWherePositive(Column other) {
        return per(other.per(other));
    }

    private static double ratio(double dividend, double divisor) {
        return divisor > 0 ? dividend / divisor : Double.NaN;
    }

    /** Whether the two are known to hold the same values. */
    @SuppressWarnings("ReferenceEquality")
    public boolean matches(Column other) {
        if (values == null || other.values == null) {
            return isConstant() && other.isConstant() && Double.compare(constant, other.constant) == 0;
        }
        return values == other.values || Arrays.equals(values, 0, capacity, other.values, 0, other.capacity);
    }

    private double[] dense(int length) {
        if (values != null) {
            return values;
        }
        double[] filled = new double[length];
        Arrays.fill(filled, constant);
        return filled;
    }
}
