package dev.kneecap.reports.html;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/** One axis of a chart, from round number to round number. It is logarithmic where a linear one would hide the low values. */
record Scale(double low, double high, boolean isLog, List<Double> ticks) {
    private static final double LOG_FROM_RATIO = 30;
    /** Half of the values within this share of a linear axis cannot be told apart. */
    private static final double CROWDED = 0.15;

    private static final int MOST_STEPS = 5;
    private static final double HEADROOM = 1.04;

    /** From zero. */
    static Scale linear(double[] values) {
        double top = StatUtils.max(values) > 0 ? HEADROOM * StatUtils.max(values) : 1;
        double decade = Math.pow(10, Math.floor(Math.log10(top / MOST_STEPS)));
        double step = DoubleStream.of(1, 2, 5, 10)
                .map(digit -> digit * decade)
                .filter(each -> top <= (MOST_STEPS + 1) * each)
                .findFirst()
                .orElse(top);
        return new Scale(
                0,
                top,
                false,
                IntStream.rangeClosed(0, (int) (top / step))
                        .mapToObj(i -> i * step)
                        .toList());
    }

    static Scale fitting(double[] values) {
        double least = StatUtils.min(values);
        double most = StatUtils.max(values);
        if (least <= 0 || most < LOG_FROM_RATIO * least || StatUtils.percentile(values, 50) > CROWDED * most) {
            return linear(values);
        }
        double low = Math.log10(least);
        double high = Math.log10(most);
        double margin = (HEADROOM - 1) * (high - low);
        int decadesApart = (int) Math.ceil((high - low) / MOST_STEPS);
        List<Double> ticks = IntStream.rangeClosed((int) Math.floor(low), (int) Math.ceil(high))
                .filter(power -> power % decadesApart == 0)
                .boxed()
                .flatMap(power ->
                        (high - low < 3 ? Stream.of(1, 3) : Stream.of(1)).map(digit -> digit * Math.pow(10, power)))
                .filter(tick -> Math.log10(tick) >= low - margin && Math.log10(tick) <= high + margin)
                .toList();
        return new Scale(low - margin, high + margin, true, ticks);
    }

    /** From 0 to 100 along the axis, to two decimals. */
    double percent(double value) {
        return Math.rint(10_000 * ((isLog ? Math.log10(value) : value) - low) / (high - low)) / 100;
    }
}
