package dev.kneecap.formats.sweep;

import dev.kneecap.analysis.curve.Caveat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Judges whether each offered rate of an open-loop sweep was served, from the best evidence that its row has. */
final class ServedRates {
    private static final double KEPT_UP = 0.95;

    private final double peakThroughput;

    /** Throughput per unit of load, in ascending order, at the lower loads that were served. */
    private final List<Double> servedYields = new ArrayList<>();

    /** The same for the lowest load, if nothing showed that it was served. Falling below even that is telling. */
    private double doubtfulYield;

    ServedRates(List<Repeats> loads) {
        peakThroughput = loads.stream()
                .mapToDouble(load -> Objects.requireNonNullElse(load.mean(SweepRow::throughput), 0.0))
                .max()
                .orElse(0);
    }

    /** Call in ascending order of load. */
    Set<Caveat> judge(Repeats point) {
        if (Double.isInfinite(point.load())) {
            return Set.of();
        }
        Double served = point.mean(SweepRow::servedRate);
        Double throughput = point.mean(SweepRow::throughput);
        Set<Caveat> caveats;
        if (served != null) {
            caveats = keptUp(served / point.load());
        } else {
            caveats = throughput == null ? Set.of(Caveat.UNVERIFIED) : byThroughput(point.load(), throughput);
        }
        if (throughput != null && caveats.isEmpty()) {
            double perLoad = throughput / point.load();
            int at = Collections.binarySearch(servedYields, perLoad);
            servedYields.add(at < 0 ? -at - 1 : at, perLoad);
        }
        return caveats;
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
