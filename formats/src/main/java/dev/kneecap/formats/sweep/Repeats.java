package dev.kneecap.formats.sweep;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/** The rows of one sweep that share a load. They are averaged, and their spread is the point's noise. */
record Repeats(double load, List<SweepRow> rows) {

    /** The mean over the rows that have the figure. */
    @Nullable
    Double mean(Function<SweepRow, @Nullable Double> figure) {
        OptionalDouble mean = Arrays.stream(values(figure)).average();
        return mean.isPresent() ? mean.getAsDouble() : null;
    }

    OperatingPoint point(Function<SweepRow, @Nullable Double> throughput, Set<Caveat> caveats) {
        Map<Latency, Double> latenciesMs = rows.stream()
                .flatMap(row -> row.latenciesMs().entrySet().stream())
                .collect(Collectors.groupingBy(Map.Entry::getKey, Collectors.averagingDouble(Map.Entry::getValue)));
        Double preemptions = mean(SweepRow::preemptions);
        return new OperatingPoint(
                load,
                mean(throughput),
                mean(SweepRow::requestsPerSecond),
                latenciesMs,
                Set.of(),
                caveats,
                standardError(values(throughput)),
                preemptions == null ? null : Math.round(preemptions));
    }

    private double[] values(Function<SweepRow, @Nullable Double> figure) {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(figure.apply(row)))
                .mapToDouble(Double::doubleValue)
                .toArray();
    }

    private static @Nullable Double standardError(double[] values) {
        return values.length < 2 ? null : Math.sqrt(StatUtils.variance(values) / values.length);
    }
}
