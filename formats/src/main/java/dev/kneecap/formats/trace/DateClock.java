package dev.kneecap.formats.trace;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.formats.table.Row;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Timestamps that are a date with a time of day. Without an offset, they are taken as UTC. */
final class DateClock implements Clock {
    private static final Pattern STAMP = Pattern.compile(
            "(\\d{1,4})[-/.](\\d{1,2})[-/.](\\d{1,4})[T ,]+"
                    + "(\\d{1,2}):(\\d\\d):(\\d\\d)(?:[.,](\\d{1,9})\\d*)?\\h*([AaPp][Mm])?\\h*(?:Z|UTC|([+-]\\d\\d(?::?\\d\\d)?))?");
    private static final String FIX = "write it as 2024-01-31 18:17:03.979";

    private final Matcher stamp = STAMP.matcher("");

    // 01/02/2024 has two readings. Both are kept until a date such as 13/02/2024 rules one out.
    private final Reading dayFirst = new Reading();
    private final Reading monthFirst = new Reading();
    private @Nullable BadInputException ambiguity;

    /** Whether a timestamp is meant as a date or a time of day, and not as a number. */
    static boolean suits(String text) {
        return text.matches("(?s).*\\d[:/].*|\\d+-\\d+-.*");
    }

    @Override
    public void add(Row row, String column) {
        if (!stamp.reset(row.required(column, row.text(column))).matches()) {
            throw row.fault(
                    column,
                    "is not a date with a time to the second; " + FIX
                            + " (a spreadsheet saves only the part that it shows, so use the original file)");
        }
        double time;
        try {
            time = secondOfDay();
        } catch (DateTimeException e) {
            throw row.fault(column, "has an impossible time of day; " + FIX);
        }
        int first = number(1);
        int second = number(2);
        int third = number(3);
        if (stamp.end(1) - stamp.start(1) == 4) {
            dayFirst.add(first, second, third, time);
            monthFirst.add(first, second, third, time);
        } else if (stamp.end(3) - stamp.start(3) == 4) {
            dayFirst.add(third, second, first, time);
            monthFirst.add(third, first, second, time);
        } else {
            throw row.fault(column, "needs a year of four digits; " + FIX);
        }
        if (!dayFirst.possible && !monthFirst.possible) {
            throw row.fault(
                    column, "is not a date, or has its day and month the other way round from earlier rows; " + FIX);
        }
        // Only the gaps between rows matter, so within one day the two readings agree.
        if (ambiguity == null && dayFirst.days != monthFirst.days) {
            ambiguity = row.fault(column, "could have the day or the month first; " + FIX);
        }
    }

    @Override
    public double[] seconds() {
        if (ambiguity != null && dayFirst.possible && monthFirst.possible) {
            throw ambiguity;
        }
        return (dayFirst.possible ? dayFirst : monthFirst).offsets.build().toArray();
    }

    private double secondOfDay() {
        int hour = number(4);
        String half = stamp.group(8);
        if (half != null && hour <= 12) {
            hour = hour % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
        }
        String offset = stamp.group(9);
        double fraction = stamp.start(7) < 0 ? 0 : number(7) / Math.pow(10, stamp.end(7) - stamp.start(7));
        return LocalTime.of(hour, number(5), number(6)).toSecondOfDay()
                - (offset == null ? 0 : ZoneOffset.of(offset).getTotalSeconds())
                + fraction;
    }

    private int number(int group) {
        return Integer.parseInt(stamp.group(group));
    }

    /** Days are counted apart from the time of day, so that a double keeps the nanoseconds. */
    private static final class Reading {
        private static final double SECONDS_PER_DAY = 86_400;

        private final DoubleStream.Builder offsets = DoubleStream.builder();
        private @Nullable LocalDate firstDay;
        private double firstTime;
        private long days;
        private boolean possible = true;

        void add(int year, int month, int day, double secondOfDay) {
            if (!possible) {
                return;
            }
            try {
                LocalDate date = LocalDate.of(year, month, day);
                if (firstDay == null) {
                    firstDay = date;
                    firstTime = secondOfDay;
                }
                days = date.toEpochDay() - firstDay.toEpochDay();
                offsets.add(days * SECONDS_PER_DAY + (secondOfDay - firstTime));
            } catch (DateTimeException e) {
                possible = false;
            }
        }
    }
}
