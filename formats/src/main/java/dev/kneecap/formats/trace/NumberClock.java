package dev.kneecap.formats.trace;

import dev.kneecap.formats.table.Row;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Timestamps that are numbers. A wrong unit would change the load a thousandfold, so a doubtful one is refused. */
final class NumberClock implements Clock {
    /** Unix times from 2010 to 2100, in seconds. No two units' ranges overlap. */
    private static final double EPOCH_FROM = 1.26e9;

    private static final double EPOCH_TO = 4.1e9;

    /** Fewer digits than this cannot give a Unix time to the second. */
    private static final int EPOCH_DIGITS = 10;

    /** The same years as a spreadsheet counts them, in days from 1900. */
    private static final double DAY_NUMBER_FROM = 40_179;

    private static final double DAY_NUMBER_TO = 73_051;

    /** A mean gap above this is a trickle if it is seconds; one below is over 100 requests a second if it is ms. */
    private static final double DIVIDING_GAP = 10;

    private final TraceLayout layout;
    private final @Nullable StampUnit stated;
    private final boolean hasBlockIds;
    private final DoubleStream.Builder offsets = DoubleStream.builder();
    private BigDecimal origin = BigDecimal.ZERO;
    private @Nullable Row firstRow;
    private String column = "";
    private @Nullable StampUnit epoch;
    private boolean fractional;
    private int mostDigits;

    NumberClock(TraceLayout layout, @Nullable StampUnit stated, boolean hasBlockIds) {
        this.layout = layout;
        this.stated = stated;
        this.hasBlockIds = hasBlockIds;
    }

    @Override
    public void add(Row row, String column) {
        BigDecimal stamp = row.required(column, row.decimal(column));
        if (firstRow == null) {
            firstRow = row;
            origin = stamp;
            StampUnit fits = epochUnit(stamp.doubleValue());
            epoch = stated == null || stated == fits ? fits : null;
            this.column = column;
        }
        // Subtracting before rounding to a double keeps every digit of a Unix time.
        double offset = stamp.subtract(origin).doubleValue();
        if (epoch != null && epochUnit(stamp.doubleValue()) != epoch) {
            throw row.fault(column, "is not on the same clock as the first row's " + origin.toPlainString());
        }
        mostDigits = Math.max(mostDigits, stamp.precision());
        fractional |= offset != Math.rint(offset);
        offsets.add(offset);
    }

    @Override
    public double[] seconds() {
        double[] times = offsets.build().toArray();
        StampUnit unit = unit(Arrays.stream(times).summaryStatistics());
        Arrays.setAll(times, i -> unit.toSeconds(times[i]));
        return times;
    }

    private StampUnit unit(DoubleSummaryStatistics times) {
        Row first = Objects.requireNonNull(firstRow);
        if (epoch != null && mostDigits < EPOCH_DIGITS) {
            throw first.fault(column, "is a Unix time rounded by a spreadsheet; use the original file");
        }
        StampUnit known = stated != null ? stated : epoch;
        if (known != null) {
            return known;
        }
        double span = times.getMax() - times.getMin();
        if (span == 0 || layout == TraceLayout.TRACE_SYNTHETIC) {
            return StampUnit.S;
        }
        if (fractional
                && origin.doubleValue() >= DAY_NUMBER_FROM
                && origin.doubleValue() < DAY_NUMBER_TO
                && span < 31) {
            throw first.fault(column, "could be a spreadsheet's day number; use the original file, or add time_unit=s");
        }
        boolean smallGaps = span / (times.getCount() - 1) < DIVIDING_GAP;
        if (layout == TraceLayout.MOONCAKE) {
            if (!(fractional && smallGaps)) {
                return StampUnit.MS;
            }
        } else if (hasBlockIds && !fractional && !smallGaps) {
            return StampUnit.MS;
        } else if (smallGaps && (fractional || (!hasBlockIds && span < 1000))) {
            // Whole numbers are taken as seconds only if, as milliseconds, the trace would be over within a second.
            return StampUnit.S;
        }
        throw first.fault(
                column,
                String.format(
                        Locale.ROOT,
                        "could be in seconds or in milliseconds (%d requests in %.1f s or in %.3f s);"
                                + " add time_unit=s or time_unit=ms",
                        times.getCount(),
                        span,
                        span / 1000));
    }

    private static @Nullable StampUnit epochUnit(double stamp) {
        for (StampUnit unit : StampUnit.values()) {
            if (unit.toSeconds(stamp) >= EPOCH_FROM && unit.toSeconds(stamp) < EPOCH_TO) {
                return unit;
            }
        }
        return null;
    }
}
