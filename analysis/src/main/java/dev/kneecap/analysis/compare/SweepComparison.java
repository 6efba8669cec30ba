package dev.kneecap.analysis.compare;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.compare.Change.Kind;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the changes between two sweeps of one workload along one axis. */
final class SweepComparison {
    private final Side before;
    private final Side after;
    private final boolean identical;
    private final List<Change> changes = new ArrayList<>();

    private SweepComparison(Side before, Side after) {
        this.before = before;
        this.after = after;
        identical = before.sweep().trials().equals(after.sweep().trials());
    }

    static Comparison.Pair of(Sweep earlier, Sweep later, Latency asked, List<Slo> slos) {
        List<Slo> promises = slos.stream()
                .map(slo -> new Slo(promised(slo.latency(), earlier, later), slo.limitMs()))
                .toList();
        Latency latency = shared(asked, earlier, later);
        var sweeps = new SweepComparison(
                Side.of(earlier, later, latency, promises), Side.of(later, earlier, latency, promises));
        if (sweeps.before.loads().size() > 1 || sweeps.after.loads().size() > 1) {
            sweeps.addCapacity();
            sweeps.addPeak();
            sweeps.addKnees(latency);
        }
        List<Latency> latencies = Stream.concat(
                        Stream.of(Metric.TTFT, Metric.TPOT)
                                .map(metric -> shared(new Latency(metric, Statistic.TYPICAL), earlier, later)),
                        Stream.concat(Stream.of(latency), promises.stream().map(Slo::latency)))
                .distinct()
                .sorted()
                .toList();
        List<Double> unmatched = new ArrayList<>();
        for (double load : sweeps.before.loads()) {
            sweeps.after
                    .loadLike(load)
                    .ifPresentOrElse(match -> sweeps.addPoint(load, match, latencies), () -> unmatched.add(load));
        }
        return new Comparison.Pair(earlier, later, promises, List.copyOf(sweeps.changes), unmatched);
    }

    /** A median is never held against a mean: with no statistic named, it is the first that both sweeps have. */
    private static Latency shared(Latency asked, Sweep one, Sweep other) {
        return Stream.of(Statistic.P50, Statistic.MEAN, Statistic.TYPICAL, Statistic.P95, Statistic.P99, Statistic.P90)
                .map(statistic -> new Latency(asked.metric(), statistic))
                .filter(latency -> asked.statistic() == Statistic.TYPICAL && has(one, latency) && has(other, latency))
                .findFirst()
                .orElseGet(() ->
                        Objects.requireNonNullElse(one.curve().resolve(asked).value(), asked));
    }

    private static Latency promised(Latency asked, Sweep one, Sweep other) {
        Latency latency = shared(asked, one, other);
        BadInputException.require(
                has(one, latency) && has(other, latency),
                "the SLO cannot be checked, as the results do not both have " + latency.key());
        return latency;
    }

    private static boolean has(Sweep sweep, Latency latency) {
        return sweep.curve().points().stream()
                .anyMatch(point -> point.latenciesMs().containsKey(latency));
    }

    private void addCapacity() {
        Capacity old = before.findings().capacity().value();
        Capacity now = after.findings().capacity().value();
        if (old == null && now == null) {
            return;
        }
        if (old == null || now == null) {
            changes.add(new Change(
                    Kind.CAPACITY,
                    null,
                    null,
                    old == null ? null : old.load(),
                    now == null ? null : now.load(),
                    Change.Bounds.NONE,
                    old == null ? onlyIn(after, before, Double.POSITIVE_INFINITY) : onlyIn(before, after, -1),
                    true));
        } else if (before.curve().axis().isServerSetting()) {
            add(Kind.CAPACITY_THROUGHPUT, null, null, throughputAt(before, old), throughputAt(after, now), true);
        } else {
            // Two sweeps that kept the SLO all the way up are told apart by their latencies.
            boolean bothBeyond = isBeyond(before)
                    && isBeyond(after)
                    && Side.isSame(old.point().load(), now.point().load());
            add(Kind.CAPACITY, null, null, capacity(before, old), capacity(after, now), !bothBeyond);
        }
    }

    /** The difference when only one side has a capacity. */
    private static Difference onlyIn(Side has, Side lacks, double change) {
        Capacity capacity = Objects.requireNonNull(has.findings().capacity().value());
        // On a sweep that starts higher, an SLO that no load met may only have been missed by the grid.
        if (!Side.isSame(has.loads().getFirst(), lacks.loads().getFirst()) && !lacks.missedTheSloOf(capacity)) {
            return Difference.withUnknownNoise(Double.NaN);
        }
        double timingError = Math.hypot(has.retiming().error(), lacks.retiming().error());
        if (!Double.isFinite(timingError)) {
            return Difference.withUnknownNoise(change);
        }
        Double atBest = limitOrBound(Retiming.of(lacks.findings(), timingError).faster());
        return atBest == null || atBest < capacity.load()
                ? Difference.certain(change)
                : new Difference(change, -1, Double.POSITIVE_INFINITY, 1);
    }

    private static @Nullable Figure throughputAt(Side side, Capacity capacity) {
        Figure figure = side.throughputAt(capacity.point().load());
        return figure == null
                ? null
                : figure.with(side.retiming()
                        .shiftOf(each -> each.capacity().value() == null
                                ? null
                                : each.capacity().value().throughput()));
    }

    private static boolean isBeyond(Side side) {
        return side.findings().capacityEstimate() == null;
    }

    private @Nullable Figure capacity(Side side, Capacity capacity) {
        Estimate limit = side.findings().capacityEstimate();
        Retiming.Shift timing = side.retiming().shiftOf(SweepComparison::limitOrBound);
        if (limit == null) {
            return new Figure(capacity.load(), 0.0, 0, true, timing);
        }
        Figure figure = side.found(
                each -> each.capacityEstimate() == null
                        ? null
                        : each.capacityEstimate().load(),
                limit.interval());
        return figure == null
                ? null
                : allowingForTheGrid(figure, limit.interval()).with(timing);
    }

    private static @Nullable Double limitOrBound(Findings findings) {
        Estimate limit = findings.capacityEstimate();
        if (limit != null) {
            return limit.load();
        }
        Capacity capacity = findings.capacity().value();
        return capacity == null ? null : capacity.load();
    }

    /** Repeats share their loads, so their spread does not show what lies between. That cancels only on one grid. */
    private Figure allowingForTheGrid(Figure figure, @Nullable Interval interval) {
        boolean oneGrid = before.loads().size() == after.loads().size()
                && before.loads().stream().allMatch(load -> after.loadLike(load).isPresent());
        return oneGrid ? figure : figure.withErrorOfAtLeast(Figure.errorOf(interval));
    }

    private void addPeak() {
        boolean sameTop = Side.isSame(before.loads().getLast(), after.loads().getLast());
        // An open loop that is not overloaded delivers only what it was offered.
        boolean offeredOnly =
                before.curve().axis().equals(Axis.RATE) && !before.showsItsLimit() && !after.showsItsLimit();
        add(
                Kind.PEAK,
                null,
                null,
                peak(before, after, sameTop),
                peak(after, before, sameTop),
                !(offeredOnly && sameTop));
    }

    /** Two sweeps that both stop short at the same load can be compared there. Otherwise that is only a bound. */
    private static @Nullable Figure peak(Side side, Side other, boolean sameTop) {
        Figure figure = side.curve()
                .peak()
                .map(point -> side.throughputAt(point.load()))
                .orElse(null);
        return figure == null
                ? null
                : figure.asLowerBound(!side.showsItsLimit() && (!sameTop || other.showsItsLimit()));
    }

    private void addKnees(Latency latency) {
        addKnee(
                Kind.SATURATION_KNEE,
                null,
                each -> new Knee(
                        each.saturation().status(),
                        each.saturation().knee(),
                        each.saturation().interval()));
        addKnee(
                Kind.POWER_KNEE,
                latency,
                each -> new Knee(
                        each.power().bound(),
                        each.power().bracketed()
                                ? each.power().interpolated()
                                : each.power().knee(),
                        each.power().interval()));
    }

    private record Knee(
            KneeStatus status,
            @Nullable Double load,
            @Nullable Interval interval) {
        @Nullable
        Double found() {
            return status == KneeStatus.OK ? load : null;
        }

        KneeStatus bound() {
            return load == null ? KneeStatus.OK : status;
        }
    }

    private void addKnee(Kind kind, @Nullable Latency latency, Function<Findings, Knee> kneeOf) {
        Knee old = kneeOf.apply(before.findings());
        Knee now = kneeOf.apply(after.findings());
        var bounds = new Change.Bounds(old.bound(), now.bound());
        if (bounds.equals(Change.Bounds.NONE)) {
            add(kind, latency, null, knee(before, kneeOf), knee(after, kneeOf), false);
        } else {
            Difference difference = identical ? Difference.NONE : Difference.withUnknownNoise(Double.NaN);
            changes.add(new Change(kind, latency, null, old.load(), now.load(), bounds, difference, false));
        }
    }

    private @Nullable Figure knee(Side side, Function<Findings, Knee> kneeOf) {
        Function<Findings, @Nullable Double> load = each -> kneeOf.apply(each).found();
        Interval interval = kneeOf.apply(side.findings()).interval();
        Figure found = side.found(load, interval);
        return found == null
                ? null
                : allowingForTheGrid(found, interval).with(side.retiming().shiftOf(load));
    }

    private void addPoint(double load, double match, List<Latency> latencies) {
        boolean offeredOnly = before.curve().axis().equals(Axis.RATE)
                && Double.isFinite(load)
                && !before.isOverloadedAt(load)
                && !after.isOverloadedAt(match);
        if (!offeredOnly) {
            add(Kind.THROUGHPUT, null, load, before.throughputAt(load), after.throughputAt(match), true);
        }
        // Near overload, latency measures the length of the run; and past the capacity, nobody was promised any.
        Capacity capacity = before.findings().capacity().value();
        boolean promised =
                capacity == null || before.curve().axis().isServerSetting() || load <= capacity.highestLoad();
        boolean gated =
                promised && !before.isNearItsLimit(load) && !before.isOverloadedAt(load) && Double.isFinite(load);
        latencies.forEach(latency -> add(
                Kind.LATENCY, latency, load, before.latencyAt(load, latency), after.latencyAt(match, latency), gated));

        List<Trial> old = counted(before.runsAt(load));
        List<Trial> now = counted(after.runsAt(match));
        if (!old.isEmpty() && !now.isEmpty()) {
            changes.add(new Change(
                    Kind.FAILURES,
                    null,
                    load,
                    (double) failed(old) / (double) ended(old),
                    (double) failed(now) / (double) ended(now),
                    Change.Bounds.NONE,
                    identical
                            ? Difference.NONE
                            : Difference.ofFailures(failed(old), ended(old), failed(now), ended(now)),
                    true));
        }
    }

    private static List<Trial> counted(List<Trial> runs) {
        return runs.stream().filter(run -> run.failedShare() != null).toList();
    }

    private static long failed(List<Trial> runs) {
        return runs.stream()
                .mapToLong(run -> Objects.requireNonNull(run.failed()))
                .sum();
    }

    private static long ended(List<Trial> runs) {
        return failed(runs) + runs.stream().mapToLong(Trial::succeeded).sum();
    }

    private void add(
            Kind kind,
            @Nullable Latency latency,
            @Nullable Double load,
            @Nullable Figure old,
            @Nullable Figure now,
            boolean gated) {
        if (old == null && now == null) {
            return;
        }
        Difference difference = old == null || now == null
                ? Difference.withUnknownNoise(Double.NaN)
                : identical ? Difference.NONE : Difference.between(old, now);
        changes.add(new Change(
                kind,
                latency,
                load,
                old == null ? null : old.value(),
                now == null ? null : now.value(),
                new Change.Bounds(bound(old), bound(now)),
                difference,
                gated && old != null));
    }

    private static KneeStatus bound(@Nullable Figure figure) {
        return figure != null && figure.atLeast() ? KneeStatus.AT_LEAST : KneeStatus.OK;
    }
}
