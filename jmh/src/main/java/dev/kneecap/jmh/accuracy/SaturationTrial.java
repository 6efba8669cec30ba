package dev.kneecap.jmh.accuracy;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Wall;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Errors;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.knee.SaturationKnee;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * One finder reads a sweep's measured throughputs and its predicted ones. Its reading of the measured ones is no exact
 * truth, so the table also says how far that can be trusted.
 */
record SaturationTrial(Curve measured, SaturationKnee truth, double predicted) {
    /** What the finder assumes of a throughput whose error is not stated. */
    private static final double NOISE = 0.02;

    private static final int NOISY_COPIES = 20;
    private static final int RESAMPLES = 10_000;

    /** Empty unless the sweep reaches a plateau. */
    static Optional<SaturationTrial> of(Curve like, List<ComparedPoint> points) {
        Curve measured = throughputs(like, points, ComparedPoint::measured);
        SaturationKnee truth = SaturationKnee.find(measured, Wall.of(measured));
        return truth.status() == KneeStatus.OK
                ? Optional.of(
                        new SaturationTrial(measured, truth, knee(throughputs(like, points, ComparedPoint::predicted))))
                : Optional.empty();
    }

    private static Curve throughputs(
            Curve like, List<ComparedPoint> points, Function<ComparedPoint, Map<Figure, Double>> figures) {
        return like.withPoints(points.stream()
                .filter(point -> point.measured().containsKey(Figure.THROUGHPUT))
                .map(point -> point(point.load(), figures.apply(point).getOrDefault(Figure.THROUGHPUT, 0.0)))
                .toList());
    }

    private static OperatingPoint point(double load, double throughput) {
        return OperatingPoint.of(load, throughput, Latency.DEFAULT, 1);
    }

    /** A curve with no knee is 100% out. */
    private static double knee(Curve curve) {
        return Objects.requireNonNullElse(
                SaturationKnee.find(curve, Wall.of(curve)).knee(), 0.0);
    }

    private double errorOf(double knee) {
        return knee / Objects.requireNonNull(truth.knee()) - 1;
    }

    double error() {
        return errorOf(predicted);
    }

    /** The errors that a perfect prediction would be given for noise alone. */
    private DoubleStream errorsOfNoise() {
        var random = new SplittableRandom(measured.name().hashCode());
        return Stream.generate(() -> measured.withPoints(measured.points().stream()
                        .map(each -> point(
                                each.load(),
                                Objects.requireNonNull(each.throughput()) * Math.exp(random.nextGaussian(0, NOISE))))
                        .toList()))
                .limit(NOISY_COPIES)
                .mapToDouble(noisy -> errorOf(knee(noisy)));
    }

    static String table(List<SaturationTrial> trials) {
        Map<Boolean, List<SaturationTrial>> byDerived = trials.stream()
                .collect(Collectors.partitioningBy(trial -> trial.measured.throughputOrigin() == Origin.DERIVED));
        return "| Throughput | Sweeps | Error | 90% interval of the median | Inside the finder's interval | Noise alone |\n|---|---|---|---|---|---|\n"
                + row("Measured", byDerived.getOrDefault(false, List.of()))
                + row("Derived from latencies", byDerived.getOrDefault(true, List.of()))
                + row("**All**", trials);
    }

    private static String row(String name, List<SaturationTrial> trials) {
        if (trials.isEmpty()) {
            return "";
        }
        double[] errors = trials.stream().mapToDouble(SaturationTrial::error).toArray();
        var random = new SplittableRandom(0);
        double[] medians = DoubleStream.generate(() -> Errors.of(
                                random.ints(errors.length, 0, errors.length).mapToDouble(i -> errors[i]))
                        .orElseThrow()
                        .median())
                .limit(RESAMPLES)
                .toArray();
        return String.format(
                Locale.ROOT,
                "| %s | %d | %s | %.1f to %.1f | %d | %s |%n",
                name,
                trials.size(),
                AccuracyStudy.cell(Errors.of(DoubleStream.of(errors))),
                100 * StatUtils.percentile(medians, 5),
                100 * StatUtils.percentile(medians, 95),
                trials.stream()
                        .filter(trial ->
                                Objects.requireNonNull(trial.truth.interval()).holds(trial.predicted))
                        .count(),
                AccuracyStudy.cell(Errors.of(trials.stream().flatMapToDouble(SaturationTrial::errorsOfNoise))));
    }
}
