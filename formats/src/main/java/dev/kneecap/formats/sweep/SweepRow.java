package dev.kneecap.formats.sweep;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.result.Lengths;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.formats.table.Row;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run at one load, as a table gives it. */
record SweepRow(
        Row source,
        @Nullable String sweep,
        @Nullable Axis axis,
        double load,
        @Nullable Double throughput,
        @Nullable Double requestsPerSecond,
        @Nullable Double outputTokens,
        Map<Latency, Double> latenciesMs,
        @Nullable Double preemptions) {

    /** Little's law is about means; a median stands in for one, but a tail percentile cannot. */
    private static final List<Statistic> CENTRAL = List.of(Statistic.MEAN, Statistic.TYPICAL, Statistic.P50);

    /** @param tokensPerSecond the throughput that the row gives, or one derived from it */
    Trial trial(@Nullable Double tokensPerSecond) {
        Long count = preemptions == null ? null : Math.round(preemptions);
        var point = new OperatingPoint(
                load, tokensPerSecond, requestsPerSecond, latenciesMs, Set.of(), caveats(), null, count);
        return new Trial(
                point,
                new Lengths(source.quantity("input_tokens"), outputTokens, 0),
                null,
                ServerStats.UNKNOWN,
                Map.of());
    }

    /** A run's own CSV names them. Any other text in such a column is somebody's remark. */
    private Set<Caveat> caveats() {
        List<String> named =
                List.of(Objects.requireNonNullElse(source.text("caveats"), "").split("\\+", -1));
        return Stream.of(Caveat.values())
                .filter(caveat -> named.contains(caveat.key()))
                .collect(Collectors.toSet());
    }

    /** Null unless the row names one, as those of a run's own CSV do. */
    @Nullable
    Origin origin() {
        return Stream.of(Origin.values())
                .filter(origin -> origin.key().equalsIgnoreCase(source.text("origin")))
                .findFirst()
                .orElse(null);
    }

    /** Output tokens a second from the served rate or, in a closed loop, by Little's law. */
    @Nullable
    Double derivedThroughput(boolean closedLoop) {
        if (outputTokens == null) {
            return null;
        }
        if (requestsPerSecond != null) {
            return requestsPerSecond * outputTokens;
        }
        Double e2eMs = centralE2eMs(outputTokens);
        return closedLoop && Double.isFinite(load) && e2eMs != null ? load * outputTokens * 1000 / e2eMs : null;
    }

    private @Nullable Double centralE2eMs(double tokens) {
        Double e2e = central(latenciesMs, Metric.E2E);
        if (e2e != null) {
            return e2e;
        }
        Double ttft = central(latenciesMs, Metric.TTFT);
        Double tpot = central(latenciesMs, Metric.TPOT);
        return ttft == null || tpot == null ? null : ttft + tpot * Math.max(tokens - 1, 0);
    }

    static @Nullable Double central(Map<Latency, Double> latenciesMs, Metric metric) {
        for (Statistic statistic : CENTRAL) {
            Double ms = latenciesMs.get(new Latency(metric, statistic));
            if (ms != null) {
                return ms;
            }
        }
        return null;
    }
}
