package dev.kneecap.analysis.search.auto;

import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.CapacityEstimate;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.knee.Overload;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Chooses loads that bracket the capacity, and then close in on it. */
final class CapacityPlanner {
    private static final double MAX_EFFORT = 4;
    private static final double LEAST_STRIDE = 1.25;
    /** Below this share of the first rate, requests no longer meet, so a lower one would miss the SLO as well. */
    private static final double IDLE_SHARE = 1 / 200.0;
    /** Points are worth measuring precisely once the capacity is known to this share. */
    private static final double CLOSE = 0.25;
    /** If this many rough points have not come that close, their noise is what stands in the way. */
    private static final int MAX_SCOUTS = 6;

    private static final int MAX_REPEATS = 2;
    /** Of the estimate, a load that even a short point is likely to pass. */
    private static final double SURE_SHARE = 0.85;

    private static final double ROOM_TO_SPARE = 0.55;
    private static final double NARROW_MISS = 1.5;

    private final AutoSearch search;
    private final Findings findings;
    private final Overload overload;
    /** The curve to aim by, in which a point that was too short to be sure of counts as sustained. */
    private final Curve hoped;

    private final List<OperatingPoint> points;
    private final double start;
    private final List<Double> preciseLoads;

    CapacityPlanner(AutoSearch search, Findings findings, double start, List<Double> preciseLoads) {
        this.preciseLoads = preciseLoads;
        this.search = search;
        this.findings = findings;
        this.start = start;
        overload = new Overload(findings.curve());
        hoped = findings.curve()
                .withPoints(findings.curve().throttled().stream()
                        .map(point -> overload.isInconclusive(point)
                                        && !point.misses(search.slos())
                                        && !preciseLoads.contains(point.load())
                                ? point.withCaveats(Set.of())
                                : point)
                        .toList());
        points = hoped.throttled();
    }

    Optional<Probe> next(Schedule schedule) {
        Capacity hope = Capacity.of(hoped, search.slos()).value();
        if (hope == null) {
            return lower().map(probe -> schedule.isLast(probe) ? Probe.precise(probe.load()) : probe);
        }
        Estimate estimate = CapacityEstimate.of(hoped, hope).orElse(null);
        if (estimate != null) {
            return closer(hope.upTo(estimate.load(), hoped), estimate, schedule.allowsScouting())
                    .map(probe -> withinTime(probe, estimate, schedule));
        }
        Optional<Probe> higher = points.getLast().hidesTheServer() ? Optional.empty() : higher(hope);
        boolean last = higher.map(schedule::isLast).orElse(true);
        if (!last || shownLoad() >= hope.highestLoad()) {
            return higher;
        }
        // The best of the climb is measured properly; a little lower, if there is no time to try again.
        boolean risky = higher.isPresent() && search.knob().isRate();
        return Optional.of(Probe.precise(risky ? SURE_SHARE * hope.highestLoad() : hope.highestLoad()));
    }

    /** Only a load that passed can be the capacity. Until one near the limit has, the less time is left the lower it aims. */
    private Probe withinTime(Probe probe, Estimate estimate, Schedule schedule) {
        double low = Objects.requireNonNull(estimate.interval()).low();
        double likely = Math.sqrt(estimate.load() * low);
        if (schedule.isLast(probe)) {
            double sure = Math.min(low, SURE_SHARE * estimate.load());
            double bolder = shownLoad() < likely ? likely : estimate.load();
            return new Probe(shownLoad() < SURE_SHARE * sure ? sure : bolder, MAX_EFFORT);
        }
        return schedule.allowsScouting() || shownLoad() >= low
                ? probe
                : new Probe(Math.min(likely, probe.load()), probe.effort());
    }

    /** The highest load that is known to be sustained and to keep the SLOs. */
    private double shownLoad() {
        Capacity capacity = findings.capacity().value();
        return capacity == null ? 0 : capacity.highestLoad();
    }

    private Optional<Probe> lower() {
        OperatingPoint lowest = points.getFirst();
        double served = Objects.requireNonNullElse(lowest.requestsPerSecond(), 0.0);
        double load = search.allowed(
                lowest.isOverloaded() && served > 0
                        ? Math.min(served, lowest.load()) / 2
                        : lowest.load() / Probe.STRIDE);
        return Optional.of(Probe.scout(load))
                .filter(_ -> load < lowest.load() && (!search.knob().isRate() || load > IDLE_SHARE * start));
    }

    /** Steps no further than where the latencies, rising as a queue's do, would reach a limit: overload is slow to measure. */
    private Optional<Probe> higher(Capacity capacity) {
        OperatingPoint top = points.getLast();
        double load = Probe.STRIDE * top.load();
        if (search.knob().isRate()) {
            load = Math.min(load, overload.withAnyBatch(top));
        }
        for (Slo slo : points.size() > 1 ? capacity.slos() : List.<Slo>of()) {
            OperatingPoint before = points.get(points.size() - 2);
            double power = search.knob().isRate() ? -1 : 1;
            double now = Math.pow(top.latenciesMs().getOrDefault(slo.latency(), Double.NaN), power);
            double then = Math.pow(before.latenciesMs().getOrDefault(slo.latency(), Double.NaN), power);
            double reach =
                    top.load() + (top.load() - before.load()) * (Math.pow(slo.limitMs(), power) - now) / (now - then);
            load = reach > top.load() ? Math.min(load, reach) : load;
        }
        double next = search.allowed(
                Math.max(load, Math.max(LEAST_STRIDE * top.load(), search.knob().isRate() ? 0 : top.load() + 1)));
        return Optional.of(Probe.scout(next)).filter(_ -> next > top.load());
    }

    /** A short point can fall behind by bad luck, or while the batch fills. With latency to spare, that needs a second look. */
    private boolean restsOnAShortPoint(Capacity capacity, Estimate estimate) {
        return search.knob().isRate()
                && capacity.highestLoad() * LEAST_STRIDE > estimate.load()
                && capacity.slos().stream()
                        .allMatch(slo -> capacity.point().latenciesMs().getOrDefault(slo.latency(), 0.0)
                                < ROOM_TO_SPARE * slo.limitMs())
                && preciseLoads.stream().noneMatch(load -> load > capacity.highestLoad());
    }

    /** Streams start in step, so their first turns have the worst tails. A narrow miss there needs a second look. */
    private boolean restsOnAShortMiss(Capacity capacity) {
        return !search.knob().isRate()
                && points.stream()
                        .filter(point -> point.load() > capacity.highestLoad())
                        .findFirst()
                        .filter(miss -> miss.load() < LEAST_STRIDE * capacity.highestLoad()
                                && capacity.slos().stream()
                                        .allMatch(slo -> miss.latenciesMs().getOrDefault(slo.latency(), 0.0)
                                                < NARROW_MISS * slo.limitMs()))
                        .isPresent()
                && preciseLoads.stream().noneMatch(load -> load > capacity.highestLoad());
    }

    /** The capacity is a load that was measured, so the last point aims just under the estimate. */
    private Optional<Probe> closer(Capacity capacity, Estimate estimate, boolean mayScout) {
        Interval interval = Objects.requireNonNull(estimate.interval());
        if (interval.relativeHalfWidth() > CLOSE) {
            double middle = Math.max(
                    Math.sqrt(interval.low() * interval.high()),
                    search.knob().isRate() ? 0 : capacity.highestLoad() + 1);
            return Optional.of(mayScout && points.size() < MAX_SCOUTS ? Probe.scout(middle) : Probe.precise(middle));
        }
        if (restsOnAShortMiss(capacity)) {
            return Optional.of(Probe.precise(
                    Math.max(capacity.highestLoad() + 1, (1 + 2 * search.precision()) * estimate.load())));
        }
        if (restsOnAShortPoint(capacity, estimate)) {
            return Optional.of(Probe.precise(LEAST_STRIDE * Math.max(capacity.highestLoad(), estimate.load())));
        }
        boolean shown = shownLoad() >= (1 - search.precision()) * estimate.load() && !capacity.unsupported();
        double doubt = Math.max(interval.high() / estimate.load(), estimate.load() / interval.low()) - 1;
        if (shown && doubt <= search.precision()) {
            return Optional.empty();
        }
        double load = search.allowed(shown ? estimate.load() : (1 - search.precision() / 2) * estimate.load());
        boolean repeats = !search.knob().isRate() && load == capacity.highestLoad() && !capacity.unsupported();
        if (repeats
                && points.stream().filter(point -> point.load() == load).count() >= MAX_REPEATS
                && points.stream().anyMatch(point -> point.load() == load + 1)) {
            return Optional.empty();
        }
        // A queue near its limit is slow to show its habits, so one long point tells more than several short ones.
        double effort = search.knob().isRate() ? Math.min(MAX_EFFORT, Math.scalb(1.0, preciseLoads.size())) : 1;
        return Optional.of(new Probe(repeats && load < interval.high() ? load + 1 : load, effort));
    }
}
