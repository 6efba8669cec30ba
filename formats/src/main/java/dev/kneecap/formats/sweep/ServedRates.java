package dev.kneecap.formats.sweep;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.result.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Judges whether each offered rate of an open-loop sweep was served, from the best evidence that its runs have. */
public final class ServedRates {
    private static final double KEPT_UP = 0.95;
    /** Standard deviations by which a run's random arrivals may have come slower than their rate. */
    private static final double BY_CHANCE = 2;

    private final boolean randomArrivals;
    private final double peakThroughput;
    private final double mostServed;
    /** Throughput per unit of load, in ascending order, at the lower loads that were served. */
    private final List<Double> servedYields = new ArrayList<>();
    /** The same for the lowest load, if nothing showed that it was served. Falling below even that is telling. */
    private double doubtfulYield;
    /** How long a request took at the loads below, at best. */
    private double quickestSeconds = Double.POSITIVE_INFINITY;

    private ServedRates(List<Trial> trials, boolean randomArrivals) {
        this.randomArrivals = randomArrivals;
        peakThroughput = Repeats.averaged(trials).stream()
                .mapToDouble(point -> Objects.requireNonNullElse(point.throughput(), 0.0))
                .max()
                .orElse(0);
        mostServed = Repeats.byLoad(trials).stream()
                .mapToDouble(repeats -> Objects.requireNonNullElse(Repeats.mean(repeats, ServedRates::servedRate), 0.0))
                .max()
                .orElse(0);
    }

    /** The same runs, each with the caveat that its rate has earned. */
    public static List<Trial> judged(List<Trial> trials, boolean randomArrivals) {
        var rates = new ServedRates(trials, randomArrivals);
        Map<Double, Set<Caveat>> byLoad = new HashMap<>();
        Repeats.byLoad(trials).forEach(repeats -> byLoad.put(repeats.getFirst().load(), rates.judge(repeats)));
        return trials.stream()
                .map(trial -> {
                    Set<Caveat> caveats = new HashSet<>(trial.point().caveats());
                    caveats.addAll(byLoad.getOrDefault(trial.load(), Set.of()));
                    return trial.at(trial.load(), caveats);
                })
                .toList();
    }

    /** Called in ascending order of load. */
    private Set<Caveat> judge(List<Trial> repeats) {
        double load = repeats.getFirst().load();
        if (Double.isInfinite(load)) {
            return Set.of();
        }
        Double served = Repeats.mean(repeats, ServedRates::servedRate);
        Double throughput = Repeats.mean(repeats, trial -> trial.point().throughput());
        Set<Caveat> caveats;
        if (served != null) {
            caveats = byServedRate(served, repeats.getFirst());
        } else {
            caveats = throughput == null ? Set.of(Caveat.UNVERIFIED) : byThroughput(load, throughput);
        }
        if (throughput != null && caveats.isEmpty()) {
            double perLoad = throughput / load;
            int at = Collections.binarySearch(servedYields, perLoad);
            servedYields.add(at < 0 ? -at - 1 : at, perLoad);
        }
        return caveats;
    }

    private static @Nullable Double servedRate(Trial trial) {
        Double throughput = trial.point().throughput();
        Double tokens = trial.lengths().output();
        if (trial.point().requestsPerSecond() != null || throughput == null || tokens == null) {
            return trial.point().requestsPerSecond();
        }
        return throughput / tokens;
    }

    /** A run's length includes the wait for its last reply, so a short run seems to fall behind on an idle server. */
    private Set<Caveat> byServedRate(double served, Trial trial) {
        double belowSeconds = quickestSeconds;
        Double e2eMs = SweepRow.central(trial.point().latenciesMs(), Latency.Metric.E2E);
        quickestSeconds = e2eMs == null ? quickestSeconds : Math.min(quickestSeconds, e2eMs / 1000);
        double requests = (double) trial.succeeded();
        if (served >= KEPT_UP * trial.load()) {
            return Set.of();
        }
        if (requests == 0) {
            // The run's length is unknown, but a server that went on to serve more was only cut off here.
            return Set.of(trial.load() <= KEPT_UP * mostServed ? Caveat.TOO_SHORT : Caveat.FELL_BEHIND);
        }
        double sendingSeconds = requests / trial.load();
        double luck = randomArrivals ? 1 + BY_CHANCE / Math.sqrt(requests) : 1;
        double idleSeconds = luck * sendingSeconds + (Double.isFinite(quickestSeconds) ? quickestSeconds : 0);
        if (served < KEPT_UP * requests / idleSeconds) {
            return Set.of(Caveat.FELL_BEHIND);
        }
        // With every request sent before the first could end, throughput levels off whatever the server can do.
        return Double.isFinite(belowSeconds) && sendingSeconds < belowSeconds
                ? Set.of(Caveat.TOO_SHORT, Caveat.CLIENT_LIMITED)
                : Set.of(Caveat.TOO_SHORT);
    }

    /** While a server keeps up, throughput is in proportion to the rate. */
    private Set<Caveat> byThroughput(double load, double throughput) {
        double perLoad = throughput / load;
        if (perLoad == 0 || perLoad < KEPT_UP * doubtfulYield) {
            return Set.of(Caveat.FELL_BEHIND);
        }
        if (!servedYields.isEmpty()) {
            return keptUp(perLoad / servedYields.get(servedYields.size() / 2));
        }
        // With no lower load to go by, a server that went on to deliver more was not yet at its limit.
        if (throughput < KEPT_UP * peakThroughput) {
            return Set.of();
        }
        doubtfulYield = Math.max(doubtfulYield, perLoad);
        return Set.of(Caveat.UNVERIFIED);
    }

    private static Set<Caveat> keptUp(double share) {
        return share < KEPT_UP ? Set.of(Caveat.FELL_BEHIND) : Set.of();
    }
}
