package dev.kneecap.analysis.search.auto;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.metrics.Goodput;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.search.Conclusion;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the search ended.
 *
 * @param findings those of its points; null if it has none
 */
public record AutoResult(
        AutoSearch settings,
        Stop stop,
        List<Measurement> points,
        @Nullable Findings findings) implements Conclusion {
    public enum Stop implements Keyed {
        /** It reached its precision, or no load that it may try would tell it more. */
        DONE,
        OUT_OF_POINTS,
        /** The client or a rate limiter hid the server. */
        LIMITED,
        /** The run's budget, or a failure ended it. */
        HALTED
    }

    /** The goodput measured at the capacity. */
    public Optional<Goodput> goodput() {
        Capacity capacity = findings == null ? null : findings.capacity().value();
        return points.stream()
                .filter(point -> capacity != null && point.operatingPoint().equals(capacity.point()))
                .findFirst()
                .map(point -> point.metrics().goodput());
    }
}
