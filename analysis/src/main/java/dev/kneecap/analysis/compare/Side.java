package dev.kneecap.analysis.compare;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.TimingNoise;
import dev.kneecap.analysis.result.Trial;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of the two sweeps, with its findings for all its runs together, and for each repeat of it alone. */
record Side(Sweep sweep, Findings findings, List<Findings> passes, Retiming retiming) {
    /** Rates that tools have rounded differently are still one load. */
    private static final double SAME_LOAD = 1e-3;
    /** A search that settles on an answer has also settled on its own luck, which its interval does not show. */
    private static final double LEAST_NOISE_OF_A_FINDING = 0.02;
    /** Above this share of the most that a server serves, its queue drifts too slowly for one run to show its noise. */
    private static final double NEAR_THE_LIMIT = 0.85;

    static Side of(Sweep sweep, Sweep other, Latency latency, List<Slo> slos) {
        List<List<Trial>> byLoad = Repeats.byLoad(sweep.trials());
        int repeats = byLoad.stream().mapToInt(List::size).min().orElse(0);
        List<Findings> passes = IntStream.rangeClosed(1, repeats < 2 ? 0 : repeats)
                .mapToObj(fromEnd -> byLoad.stream()
                        .map(runs -> runs.get(runs.size() - fromEnd).point())
                        .toList())
                .map(points -> Findings.of(sweep.curveOf(sweep.name(), points), latency, slos))
                .toList();
        Findings findings = Findings.of(sweep.curve(), latency, slos);
        return new Side(
                sweep, findings, passes, Retiming.of(findings, TimingNoise.errorBeside(sweep.setup(), other.setup())));
    }

    static boolean isSame(double load, double other) {
        return load == other || Math.abs(Math.log(load / other)) <= SAME_LOAD;
    }

    Curve curve() {
        return sweep.curve();
    }

    List<Double> loads() {
        return curve().points().stream().map(OperatingPoint::load).distinct().toList();
    }

    Optional<Double> loadLike(double load) {
        return loads().stream()
                .filter(own -> isSame(own, load))
                .min(Comparator.comparingDouble(own -> Math.abs(own - load)));
    }

    List<Trial> runsAt(double load) {
        return sweep.trials().stream().filter(trial -> trial.load() == load).toList();
    }

    /** Whether this sweep broke a promise at the load of another's capacity, or below it. */
    boolean missedTheSloOf(Capacity capacity) {
        double load = capacity.point().load();
        return curve().points().stream()
                .filter(point -> point.load() < load || isSame(point.load(), load))
                .anyMatch(point -> point.misses(capacity.slos()));
    }

    boolean isOverloadedAt(double load) {
        return runsAt(load).stream().anyMatch(trial -> trial.point().isOverloaded());
    }

    @Nullable
    Figure throughputAt(double load) {
        return at(load, OperatingPoint::throughput, OperatingPoint::relativeThroughputError, retiming.error());
    }

    @Nullable
    Figure latencyAt(double load, Latency latency) {
        return at(
                load,
                point -> point.latenciesMs().get(latency),
                point -> isNearItsLimit(load) ? OptionalDouble.empty() : point.relativeError(latency),
                retiming.errorOfLatency(load, latency, sweep.setup()));
    }

    boolean showsItsLimit() {
        return findings.wall().found()
                || curve().points().stream().anyMatch(point -> point.isOverloaded() || point.isUnthrottled());
    }

    /** Whether an open loop at this rate is near overload, or in it. */
    boolean isNearItsLimit(double load) {
        double mostServed = curve().points().stream()
                .mapToDouble(point -> Objects.requireNonNullElse(point.requestsPerSecond(), 0.0))
                .max()
                .orElse(0);
        return curve().axis().equals(Axis.RATE)
                && (isOverloadedAt(load) || (showsItsLimit() && mostServed > 0 && load > NEAR_THE_LIMIT * mostServed));
    }

    private @Nullable Figure at(
            double load,
            Function<OperatingPoint, @Nullable Double> figure,
            Function<OperatingPoint, OptionalDouble> error,
            double timingError) {
        List<OperatingPoint> runs = runsAt(load).stream()
                .map(Trial::point)
                .filter(point -> figure.apply(point) != null)
                .toList();
        double[] values = runs.stream()
                .mapToDouble(point -> Objects.requireNonNull(figure.apply(point)))
                .toArray();
        return runs.isEmpty()
                ? null
                : Figure.of(values, curve().origin(), error.apply(runs.getFirst()))
                        .with(Retiming.Shift.either(timingError));
    }

    /** A finding of the whole sweep. Its noise is its spread over the repeats, if each of them gives it. */
    @Nullable
    Figure found(Function<Findings, @Nullable Double> finding, @Nullable Interval interval) {
        Double value = finding.apply(findings);
        if (value == null) {
            return null;
        }
        double[] each = passes.stream()
                .flatMap(pass -> Stream.ofNullable(finding.apply(pass)))
                .mapToDouble(Double::doubleValue)
                .toArray();
        if (each.length >= 2 && each.length == passes.size()) {
            Figure spread = Figure.of(each, curve().origin(), OptionalDouble.empty());
            return new Figure(value, spread.error(), spread.repeats());
        }
        // With repeats, the points' errors hold the run-to-run noise, and so does an interval drawn from them.
        Figure once = Figure.of(
                new double[] {value}, passes.isEmpty() ? curve().origin() : Origin.SIMULATED, Figure.errorOf(interval));
        return curve().origin() == Origin.EXACT
                ? once
                : once.withErrorOfAtLeast(OptionalDouble.of(LEAST_NOISE_OF_A_FINDING));
    }
}
