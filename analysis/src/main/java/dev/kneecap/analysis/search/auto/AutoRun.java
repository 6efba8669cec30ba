package dev.kneecap.analysis.search.auto;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.search.Prober;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.jspecify.annotations.Nullable;

/** One run of an {@link AutoSearch}. */
final class AutoRun {
    private static final double START_STREAMS = 4;
    /** A rate search starts where about this many requests would be in flight. */
    private static final double START_IN_FLIGHT = 2;
    /** When time is short it starts higher, up to this many, so that the first point has requests enough to judge. */
    private static final double MOST_START_IN_FLIGHT = 8;

    private static final double SHORTER_STEP = 1.25;
    private static final Latency LIFE = new Latency(Latency.Metric.E2E, Latency.Statistic.MEAN);

    private final AutoSearch search;
    private final Prober prober;
    private final List<Measurement> points = new ArrayList<>();
    private final List<Double> preciseLoads = new ArrayList<>();
    private @Nullable Findings findings;
    private boolean retried;

    AutoRun(AutoSearch search, Prober prober) {
        this.search = search;
        this.prober = prober;
    }

    AutoResult run() {
        OptionalDouble start = start();
        AutoResult.Stop stop = start.isPresent() ? searchFrom(start.getAsDouble()) : AutoResult.Stop.HALTED;
        return new AutoResult(search, stop, List.copyOf(points), findings);
    }

    private OptionalDouble start() {
        if (search.startLoad() > 0) {
            return OptionalDouble.of(search.startLoad());
        }
        if (!search.knob().isRate()) {
            return OptionalDouble.of(START_STREAMS);
        }
        double enoughArrivals = AutoSearch.DEFAULT_MIN_REQUESTS / schedule().secondsFor(Probe.scout(0));
        return prober.measure(new Load.Synchronous(), AutoSearch::alone).stream()
                .mapToDouble(alone -> alone.metrics().servedRate())
                .filter(rate -> rate > 0)
                .map(rate -> Math.clamp(enoughArrivals, START_IN_FLIGHT * rate, MOST_START_IN_FLIGHT * rate))
                .findFirst();
    }

    private AutoResult.Stop searchFrom(double start) {
        Probe probe = Probe.scout(start);
        while (true) {
            Findings found = measure(probe);
            if (found == null) {
                return AutoResult.Stop.HALTED;
            }
            Optional<Probe> next = deservesRetry() ? Optional.of(probe) : next(found, start);
            if (next.isEmpty()) {
                return found.curve().throttled().getLast().hidesTheServer()
                        ? AutoResult.Stop.LIMITED
                        : AutoResult.Stop.DONE;
            }
            if (points.size() == search.maxPoints()) {
                return AutoResult.Stop.OUT_OF_POINTS;
            }
            probe = affordable(next.get());
            if (!schedule().fits(lifeSecondsAt(probe.load()))) {
                prober.giveUpTime();
                return AutoResult.Stop.HALTED;
            }
        }
    }

    /** The findings with one more point; null if the run has halted. */
    private @Nullable Findings measure(Probe probe) {
        double load = search.allowed(probe.load());
        double seconds = schedule().secondsFor(probe);
        Optional<Measurement> point =
                prober.measure(search.knob().at(load), plan -> search.sized(plan, probe.effort(), seconds));
        if (point.isEmpty()) {
            return null;
        }
        points.add(point.get());
        if (!probe.isScout()) {
            preciseLoads.add(load);
        }
        findings = Findings.of(Curves.of(points).getFirst(), search.latency(), search.slos());
        return findings;
    }

    /** A client that fell behind gets one more try, as it may have been a hiccup of its machine. */
    private boolean deservesRetry() {
        retried = !retried && points.getLast().caveats().contains(Caveat.CLIENT_LIMITED);
        return retried;
    }

    private Optional<Probe> next(Findings found, double start) {
        OperatingPoint last = points.getLast().operatingPoint();
        if (last.hidesTheServer()
                && last.load() <= found.curve().points().getFirst().load()) {
            return Optional.empty();
        }
        Optional<Probe> forCapacity = search.slos().isEmpty()
                ? Optional.empty()
                : new CapacityPlanner(search, found, start, preciseLoads).next(schedule());
        return forCapacity.or(() -> search.findsKnees() ? new KneePlanner(search, found).next() : Optional.empty());
    }

    /** More streams take longer over each turn, so a climb's last step may have to be shorter. */
    private Probe affordable(Probe probe) {
        double top = points.stream()
                .mapToDouble(point -> point.plan().load().value())
                .max()
                .orElseThrow();
        double load = probe.load();
        while (load / SHORTER_STEP > SHORTER_STEP * top && !schedule().fits(lifeSecondsAt(load))) {
            load /= SHORTER_STEP;
        }
        return new Probe(load, probe.effort());
    }

    /** In a closed loop a request's life grows with the streams, along the line through the nearest two points. */
    private double lifeSecondsAt(double load) {
        if (search.knob().isRate()) {
            return lifeSeconds();
        }
        var line = new SimpleRegression();
        points.stream()
                .map(Measurement::operatingPoint)
                .sorted(Comparator.comparingDouble(point -> Math.abs(Math.log(point.load() / load))))
                .limit(2)
                .forEach(point -> line.addData(point.load(), lifeSeconds(point)));
        return line.getSlope() > 0 ? line.predict(load) : lifeSeconds();
    }

    private Schedule schedule() {
        double total = prober.budget().seconds() / prober.passes();
        return new Schedule(
                total,
                total - prober.elapsedSeconds(),
                lifeSeconds(),
                search.knob().isRate());
    }

    /** The longest at any load that the server may hold. In overload it has no bound. */
    private double lifeSeconds() {

        return points.stream()
                .map(Measurement::operatingPoint)
                .filter(point -> !point.isOverloaded() && !point.misses(search.slos()))
                .mapToDouble(AutoRun::lifeSeconds)
                .max()
                .orElse(0);
    }

    private static double lifeSeconds(OperatingPoint point) {
        return point.latenciesMs().getOrDefault(LIFE, 0.0) / 1000;
    }
}
