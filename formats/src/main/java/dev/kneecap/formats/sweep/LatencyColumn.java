package dev.kneecap.formats.sweep;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.curve.Latency.Statistic;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a name such as {@code ttft_p95_ms} or {@code mean_e2e_s} says about its column.
 *
 * @param msPerUnit null if the name has no unit
 */
public record LatencyColumn(Latency latency, @Nullable Double msPerUnit) {
    private static final String STATISTIC = "mean|avg|average|median|p50|p75|p90|p95|p99_?9|p99";
    private static final Pattern NAME = Pattern.compile("(?:(?<before>" + STATISTIC
            + ")_)?(?<metric>ttft|tpot|e2e|stall)(?:_(?<after>" + STATISTIC + "))?(?<rest>_.+)?");
    private static final Map<String, Double> MS_PER_UNIT =
            Map.of("ms", 1.0, "msec", 1.0, "milliseconds", 1.0, "s", 1000.0, "sec", 1000.0, "seconds", 1000.0);

    /** Null for any other column, a figure that is not used ({@code ttft_std_ms}) included. */
    public static @Nullable LatencyColumn of(String key) {
        Matcher name = NAME.matcher(key);
        if (!name.matches()) {
            return null;
        }
        String rest = name.group("rest");
        Double unit = rest == null ? null : MS_PER_UNIT.get(rest.substring(1));
        if (rest != null && unit == null) {
            return null;
        }
        String statistic = name.group("after") != null ? name.group("after") : name.group("before");
        return new LatencyColumn(
                new Latency(
                        Keyed.parse(Metric.class, name.group("metric"), "latency"),
                        statistic == null ? Statistic.TYPICAL : Statistic.parse(statistic.replace("_", ""))),
                unit);
    }

    /** The unit of time that ends any column's key, if one does. */
    static @Nullable Double unitOf(String key) {
        return MS_PER_UNIT.get(key.substring(key.lastIndexOf('_') + 1));
    }
}
