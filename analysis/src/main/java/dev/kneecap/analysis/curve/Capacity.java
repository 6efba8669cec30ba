package dev.kneecap.analysis.curve;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The most that the server delivered while it sustained the load and kept every promise.
 *
 * @param load the point's load; for another tool's rate sweep, the rate that it served, unless some point served all of it
 * @param highestLoad the highest that was sustained and kept the promises, even if it gave less throughput
 * @param slos the promises, each naming the statistic that it was checked against
 * @param atLeast whether the sweep does not show what happens at the next load up
 * @param unsupported whether a promised percentile rests on too few requests
 */
public record Capacity(
        OperatingPoint point,
        double load,
        double highestLoad,
        double throughput,
        List<Slo> slos,
        boolean atLeast,
        boolean unsupported) {

    private static final double BEYOND_NOISE = 2;

    /** With no promises, this is the best load that was sustained. */
    public static Answer<Capacity> of(Curve curve, List<Slo> asked) {
        List<Slo> slos = new ArrayList<>();
        for (Slo slo : asked) {
            Answer<Latency> resolved = curve.resolve(slo.latency());
            if (resolved.value() == null) {
                return Answer.none(resolved.whyNot());
            }
            slos.add(new Slo(resolved.value(), slo.limitMs()));
        }
        List<OperatingPoint> measured = curve.throttled().stream()
                .filter(point -> isMeasured(point, slos))
                .toList();
        if (measured.isEmpty()) {
            return Answer.none("no point at a finite load has a throughput"
                    + (slos.isEmpty() ? "" : " and every latency that was promised"));
        }
        // A load that missed in one repeat is not saved by another.
        Set<Double> missedAt = measured.stream()
                .filter(point -> !meets(point, slos))
                .map(OperatingPoint::load)
                .collect(Collectors.toSet());
        List<OperatingPoint> kept = measured.stream()
                .filter(point -> !missedAt.contains(point.load()))
                .toList();
        if (kept.isEmpty()) {
            return Answer.none("no load met " + (slos.size() == 1 ? "the SLO" : "every SLO"));
        }
        List<OperatingPoint> sustained =
                kept.stream().filter(point -> point.caveats().isEmpty()).toList();
        return Answer.of(
                OperatingPoint.fastest(sustained)
                        .map(fastest -> at(
                                asGoodAs(fastest, sustained, curve),
                                sustained.getLast().load(),
                                curve,
                                slos)),
                "no load" + (slos.isEmpty() ? "" : " that met the SLO") + " is known to be sustained: "
                        + describeCaveats(kept.getFirst()));
    }

    /** A point that passed above the load at which its neighbours put the limit was lucky, and is passed over. */
    public Capacity upTo(double limit, Curve curve) {
        if (load <= limit || point.latencyErrorsMs().isEmpty()) {
            return this;
        }
        List<OperatingPoint> kept = curve.points().stream()
                .filter(each -> each.load() <= limit
                        || !isMeasured(each, slos)
                        || !meets(each, slos)
                        || !each.caveats().isEmpty())
                .toList();
        return Objects.requireNonNullElse(of(curve.withPoints(kept), slos).value(), this);
    }

    /** On a plateau the fastest point is only the luckiest, so the highest load within noise of it is taken. */
    private static OperatingPoint asGoodAs(OperatingPoint fastest, List<OperatingPoint> points, Curve curve) {
        return points.stream()
                .filter(point -> {
                    double noise = Math.hypot(
                            fastest.relativeThroughputError().orElse(0),
                            point.relativeThroughputError().orElse(0));
                    double least = Objects.requireNonNull(fastest.throughput()) * (1 - BEYOND_NOISE * noise);
                    // A rate's throughput is the luck of its arrivals, so a longer point outranks a short, lucky one.
                    boolean longer = curve.hasOwnArrivals()
                            && point.relativeThroughputError().orElse(1)
                                    < fastest.relativeThroughputError().orElse(0);
                    return point.equals(fastest)
                            || ((curve.axis().equals(Axis.CONCURRENCY) || longer)
                                    && Objects.requireNonNull(point.throughput()) >= least);
                })
                .toList()
                .getLast();
    }

    private static Capacity at(OperatingPoint best, double highestLoad, Curve curve, List<Slo> slos) {
        boolean limitShown = curve.throttled().stream()
                .filter(point -> point.load() > best.load())
                .findFirst()
                .filter(next -> isMeasured(next, slos) && !next.hidesTheServer())
                .filter(next -> !meets(next, slos) || !isInDoubt(next))
                .isPresent();
        return new Capacity(
                best,
                servedLoad(best, curve),
                highestLoad,
                Objects.requireNonNull(best.throughput()),
                List.copyOf(slos),
                !limitShown,
                slos.stream().anyMatch(slo -> best.unsupported().contains(slo.latency())));
    }

    /** Kneecap's own points carry a caveat unless they kept up. Another tool's are trusted only as far as they served. */
    private static double servedLoad(OperatingPoint best, Curve curve) {
        // A table with repeats has errors too, but it does not name its arrival process.
        boolean imported =
                curve.origin() == Origin.MEASURED && (best.throughputError() == null || curve.arrivals() == null);
        if (!imported || !curve.axis().equals(Axis.RATE)) {
            return best.load();
        }
        boolean served = curve.throttled().stream()
                .map(OperatingPoint::requestsPerSecond)
                .anyMatch(rate -> rate != null && rate >= best.load());
        return served ? best.load() : Objects.requireNonNullElse(best.requestsPerSecond(), best.load());
    }

    /** Whether the point may have been sustained, for all that its caveats say. */
    private static boolean isInDoubt(OperatingPoint point) {
        return !point.caveats().isEmpty()
                && Set.of(Caveat.TOO_SHORT, Caveat.STILL_FILLING, Caveat.UNVERIFIED)
                        .containsAll(point.caveats());
    }

    private static boolean isMeasured(OperatingPoint point, List<Slo> slos) {
        return point.throughput() != null
                && slos.stream().allMatch(slo -> point.latenciesMs().getOrDefault(slo.latency(), 0.0) > 0);
    }

    private static boolean meets(OperatingPoint point, List<Slo> slos) {
        return slos.stream()
                .allMatch(slo -> Objects.requireNonNull(point.latenciesMs().get(slo.latency())) <= slo.limitMs());
    }

    private static String describeCaveats(OperatingPoint point) {
        return point.caveats().stream().sorted().map(Caveat::description).collect(Collectors.joining("; "));
    }
}
