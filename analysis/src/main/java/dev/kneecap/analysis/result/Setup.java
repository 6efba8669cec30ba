package dev.kneecap.analysis.result;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a sweep measured, as far as its source says.
 *
 * @param server what served the requests. Two results that are compared are expected to differ here
 * @param workload what was asked of it. Results that differ here cannot be compared
 * @param timings for a simulation whose steps take the times of measured kernels
 */
public record Setup(
        Map<String, String> server,
        Map<String, String> workload,
        @Nullable TimingNoise timings) {
    public static final Setup UNKNOWN = new Setup(Map.of(), Map.of());

    /** The key of a workload's full description. Without one, only the mean lengths tell workloads apart. */
    public static final String DATA = "data";

    public Setup {
        server = Collections.unmodifiableMap(new TreeMap<>(server));
        workload = Collections.unmodifiableMap(new TreeMap<>(workload));
    }

    public Setup(Map<String, String> server, Map<String, String> workload) {
        this(server, workload, null);
    }

    /** A load as part of a workload: the one under which a server setting was swept. */
    public static String loadText(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()
                : "unthrottled";
    }

    public boolean describesItsData() {
        return workload.containsKey(DATA);
    }
}
