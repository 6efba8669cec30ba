package dev.kneecap.analysis.result;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/** Runs at one load are averaged, and their spread is the point's noise. */
public final class Repeats {
    private Repeats() {}

    /** The runs at each load, in order of load. */
    public static List<List<Trial>> byLoad(List<Trial> trials) {
        return List.copyOf(trials.stream()
                .collect(Collectors.groupingBy(Trial::load, TreeMap::new, Collectors.toList()))
                .values());
    }

    /** One point for each load. */
    public static List<OperatingPoint> averaged(List<Trial> trials) {
        return byLoad(trials).stream()
                .map(repeats -> average(repeats.stream().map(Trial::point).toList()))
                .toList();
    }

    public static Curve averaged(Curve curve) {
        Sweep runs = Sweep.of(curve);
        return runs.curveOf(curve.name(), averaged(runs.trials()));
    }

    /** Each figure is the mean over the runs that have it. A caveat of any run holds for the point. */
    public static OperatingPoint average(List<OperatingPoint> runs) {
        Map<Latency, Double> latenciesMs = new HashMap<>();
        Map<Latency, Double> errorsMs = new HashMap<>();
        for (Latency latency : union(runs, run -> run.latenciesMs().keySet())) {
            Function<OperatingPoint, @Nullable Double> figure =
                    run -> run.latenciesMs().get(latency);
            latenciesMs.put(latency, Objects.requireNonNull(mean(runs, figure)));
            Double error = error(runs, figure, run -> run.latencyErrorsMs().get(latency));
            if (error != null) {
                errorsMs.put(latency, error);
            }
        }
        Double preemptions = mean(
                runs,
                run -> run.preemptions() == null ? null : run.preemptions().doubleValue());
        return new OperatingPoint(
                runs.getFirst().load(),
                mean(runs, OperatingPoint::throughput),
                mean(runs, OperatingPoint::requestsPerSecond),
                latenciesMs,
                union(runs, OperatingPoint::unsupported),
                union(runs, OperatingPoint::caveats),
                error(runs, OperatingPoint::throughput, OperatingPoint::throughputError),
                preemptions == null ? null : Math.round(preemptions),
                errorsMs);
    }

    /** The mean over the runs that have the figure. */
    public static <T> @Nullable Double mean(List<T> runs, Function<T, @Nullable Double> figure) {
        double[] values = values(runs, figure);
        return values.length == 0 ? null : StatUtils.sum(values) / values.length;
    }

    /** A few runs can agree by luck, so the error is never less than their own errors make it. */
    private static @Nullable Double error(
            List<OperatingPoint> runs,
            Function<OperatingPoint, @Nullable Double> figure,
            Function<OperatingPoint, @Nullable Double> ownError) {
        double[] values = values(runs, figure);
        double[] own = values(runs, ownError);
        if (values.length < 2) {
            return own.length == 0 ? null : own[0];
        }
        double within = own.length == 0 ? 0 : StatUtils.sumSq(own) / own.length;
        double error = Math.sqrt(Math.max(StatUtils.variance(values), within) / values.length);
        return Double.isFinite(error) ? error : null;
    }

    private static <T> double[] values(List<T> runs, Function<T, @Nullable Double> figure) {
        return runs.stream()
                .flatMap(run -> Stream.ofNullable(figure.apply(run)))
                .mapToDouble(Double::doubleValue)
                .toArray();
    }

    private static <T> Set<T> union(List<OperatingPoint> runs, Function<OperatingPoint, Set<T>> part) {
        return runs.stream().flatMap(run -> part.apply(run).stream()).collect(Collectors.toSet());
    }
}
