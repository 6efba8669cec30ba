package dev.kneecap.analysis.search.auto;

import dev.kneecap.analysis.curve.Reading;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.Interval;
import dev.kneecap.analysis.knee.Overload;
import dev.kneecap.analysis.knee.PowerKnee;
import dev.kneecap.analysis.knee.SaturationFit;
import dev.kneecap.analysis.knee.SaturationKnee;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Chooses loads that find the wall, then pin down the saturation point, then bracket the power knee. */
final class KneePlanner {
    private static final double MAX_EFFORT = 4;
    private static final int CANDIDATES = 24;
    /** The candidates run from this far below the saturation point to this far above it. */
    private static final double BELOW = 3;

    private static final double ABOVE = 10;
    /** Past saturation a higher rate only deepens the queue. */
    private static final double ABOVE_IN_RATE = 2;
    /** A point with an error below this is not worth measuring again, nor is any load this close to it. */
    private static final double KNOWN_ERROR = 0.015;
    /** A step that gains less than this share of what a straight line would has begun to level off. */
    private static final double LEVELLING_SLOPE = 0.6;
    /** Power is flat around its top, so its knee is asked for less precisely. */
    private static final double POWER_SLACK = 4;

    private final AutoSearch search;
    private final Findings findings;
    private final List<Reading> readings;

    KneePlanner(AutoSearch search, Findings findings) {
        this.search = search;
        this.findings = findings;
        readings = Reading.ofService(findings.curve());
    }

    Optional<Probe> next() {
        if (readings.isEmpty()) {
            return Optional.empty();
        }
        return switch (findings.saturation().status()) {
            // Saturation is the dearer question, so past the usual budget it must not starve the other.
            case OK ->
                readings.size() < AutoSearch.DEFAULT_POINTS
                        ? forSaturation().or(this::forPower)
                        : forPower().or(this::forSaturation);
            case AT_MOST -> lower().or(this::forPower);
            case AT_LEAST, NO_KNEE -> higher();
        };
    }

    private Optional<Probe> higher() {
        Reading top = readings.getLast();
        if (top.load() >= search.allowed(Double.MAX_VALUE)
                || findings.curve().throttled().getLast().hidesTheServer()) {
            return Optional.empty();
        }
        boolean levelling =
                readings.size() > 1 && readings.get(readings.size() - 2).slopeTo(top) < LEVELLING_SLOPE;
        // One overloaded rate has shown the plateau's height, and a deeper queue would only cost time.
        boolean overloaded = top.overloaded()
                || new Overload(findings.curve())
                        .isBehind(findings.curve().throttled().getLast());
        return Optional.of(
                overloaded
                        ? Probe.precise(1.5 * top.load())
                        : new Probe(Probe.STRIDE * top.load(), levelling ? 1 : Probe.SCOUT_EFFORT));
    }

    private Optional<Probe> lower() {
        Reading lowest = readings.getFirst();
        double load = search.allowed(
                lowest.overloaded() ? Math.min(lowest.load(), lowest.throughput()) / 2 : lowest.load() / Probe.STRIDE);
        return Optional.of(Probe.precise(load)).filter(_ -> load < lowest.load());
    }

    private Optional<Probe> forSaturation() {
        Interval interval = Objects.requireNonNull(findings.saturation().interval());
        if (interval.relativeHalfWidth() <= Math.hypot(search.precision(), SaturationFit.SHAPE_DOUBT)
                || (!search.knob().isRate() && interval.high() - interval.low() < 1)) {
            return Optional.empty();
        }
        double knee = Objects.requireNonNull(findings.saturation().knee());
        double span = BELOW * (search.knob().isRate() ? ABOVE_IN_RATE : ABOVE);
        List<Double> loads = IntStream.range(0, CANDIDATES)
                .mapToObj(i -> search.allowed(knee / BELOW * Math.pow(span, i / (CANDIDATES - 1.0))))
                .distinct()
                .filter(load -> !isKnown(load))
                .toList();
        if (loads.isEmpty()) {
            return Optional.empty();
        }
        double noise = readings.stream()
                .mapToDouble(reading -> Objects.requireNonNullElse(reading.relativeError(), 0.0))
                .filter(error -> error > 0)
                .min()
                .orElse(0);
        // The flatter the curve, the wider the interval, and the more precise a point has to be to narrow it.
        double effort = Math.min(MAX_EFFORT, Math.pow(interval.relativeHalfWidth() / search.precision(), 3));
        return Optional.of(new Probe(
                new SaturationFit(readings).mostInformative(loads, Math.max(noise, search.pointError())), effort));
    }

    private boolean isKnown(double load) {
        return readings.stream()
                .anyMatch(reading -> Math.abs(reading.load() / load - 1) < KNOWN_ERROR
                        && Objects.requireNonNullElse(reading.relativeError(), 0.0) < KNOWN_ERROR);
    }

    /** Splits the wider gap beside the best point, unless the points are already closer than their noise can tell. */
    private Optional<Probe> forPower() {
        PowerKnee power = findings.power();
        Interval interval = power.interval();
        if (interval == null) {
            // A top that does not stand clear of a lowest load just beside it is no more bracketed than one at that
            // load.
            boolean nearTheLowest = power.knee() != null
                    && power.knee() < 2 * readings.getFirst().load();
            return power.place() == PowerKnee.Place.LOWEST || nearTheLowest ? lower() : Optional.empty();
        }
        double best = Objects.requireNonNull(power.knee());
        var loads = new TreeSet<>(readings.stream().map(Reading::load).toList());
        double below = Objects.requireNonNullElse(loads.lower(best), best);
        // No rate above the plateau is sustained, so the knee cannot lie there.
        double limit = search.knob().isRate()
                ? Objects.requireNonNull(findings.saturation().knee()) / SaturationKnee.SHARE_OF_PLATEAU
                : Double.POSITIVE_INFINITY;
        double above = Math.min(Objects.requireNonNullElse(loads.higher(best), best), Math.max(best, limit));
        double far = best - below > above - best ? below : above;
        double load = search.allowed((best + far) / 2);
        double wanted = POWER_SLACK * search.precision();
        return Optional.of(Probe.precise(load))
                .filter(_ -> interval.relativeHalfWidth() > wanted
                        && Math.abs(far / best - 1) > wanted
                        && !loads.contains(load));
    }
}
