package dev.kneecap.analysis.search.ramp;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.metrics.Quantity;
import dev.kneecap.analysis.metrics.View;
import dev.kneecap.analysis.point.Curves;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.search.Halt;
import dev.kneecap.analysis.search.Prober;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeSet;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One run of an {@link AutoTune}. */
final class Ramp {
    /** A rate is searched to this share of itself, or to one whole unit where that is finer. */
    private static final double RESOLUTION = 0.05;

    private static final double PROBE_HEADROOM = 1.2;
    private static final double PROBE_READ_LOW = 1.05;
    /** Leaves room over the four that a verdict on stability needs, since latency rises with load. */
    private static final double LATENCIES_PER_POINT = 8;

    private final AutoTune settings;
    private final Prober prober;
    private final List<Rung> rungs = new ArrayList<>();
    private RampResult.@Nullable Probe probe;
    /** Why the last point that was due could not be measured. */
    private Reason blocked = Reason.POINT_FAILED;

    Ramp(AutoTune settings, Prober prober) {
        this.settings = settings;
        this.prober = prober;
    }

    RampResult run() {
        if (settings.probes()) {
            prober.measure(settings.probeLoad(), settings::asProbe).ifPresent(this::capAt);
            prober.overrule(Halt.Cause.CONSTRAINT);
        }
        Reason bracket = bracket();
        boolean bracketed = rungs.size() > 1
                && List.of(Reason.SLA_FAILED, Reason.CAPACITY_PLATEAU, Reason.OVERLOADED)
                        .contains(bracket);
        boolean forSlos = !settings.slos().isEmpty();
        boolean saturated = !rungs.isEmpty()
                && (rungs.getFirst().fellBehind()
                        || (rungs.size() == 2
                                && rungs.getLast().succeeded()
                                && rungs.getLast().isFlatAfter(rungs.getFirst())));
        Reason stop = !bracketed ? bracket : forSlos ? bisect() : climb();
        Optional<Rung> answer = forSlos ? highest(rung -> passes(rung) && isSustained(rung)) : peak();
        return new RampResult(
                settings,
                bracket,
                stop,
                answer.orElse(null),
                List.copyOf(rungs),
                (int) prober.measurements().stream()
                        .filter(point -> !point.operatingPoint().isUnthrottled())
                        .count(),
                forSlos ? highest(this::passes).map(Rung::load).orElse(null) : null,
                forSlos ? firstFail().map(Rung::load).orElse(null) : null,
                saturated,
                probe,
                prober.elapsedSeconds(),
                prober.budget().seconds());
    }

    private void capAt(Measurement unthrottled) {
        double ceiling = unthrottled.metrics().servedRate();
        if (ceiling > 0) {
            double cap = Math.max(2, Math.ceil(PROBE_HEADROOM * ceiling));
            probe = new RampResult.Probe(ceiling, Math.clamp(cap, settings.lowerBound(), settings.upperBound()), 0);
        }
    }

    private Reason bracket() {
        Rung previous = null;
        for (double load = settings.lowerBound();
                ;
                load = Math.min(2 * load, probe == null ? settings.upperBound() : probe.bound())) {
            Rung rung = measure(load);
            if (rung == null) {
                return blocked;
            }
            if (!rung.keeps(settings.slos())) {
                return settings.slos().isEmpty() ? Reason.OVERLOADED : Reason.SLA_FAILED;
            }
            // A rate that was not sustained cannot be a capacity, but past the first the peak may still lie above it.
            boolean overrun =
                    rung.fellBehind() && (previous == null || !settings.slos().isEmpty());
            if (overrun || (previous != null && rung.isFlatAfter(previous))) {
                return Reason.CAPACITY_PLATEAU;
            }
            if (load >= settings.upperBound()) {
                return Reason.UPPER_BOUND;
            }
            if (probe != null && load >= probe.bound()) {
                if (previous == null && rung.servedRate() <= PROBE_READ_LOW * probe.ceiling()) {
                    return Reason.PROBE_BOUND;
                }
                probe = new RampResult.Probe(
                        probe.ceiling(), Math.min(2 * probe.bound(), settings.upperBound()), probe.relaxed() + 1);
            }
            previous = rung;
        }
    }

    private Reason bisect() {
        while (firstFail().isPresent()) {
            OptionalDouble middle = between(
                    highest(this::passes).orElseThrow().load(),
                    firstFail().get().load(),
                    Math::floor);
            if (middle.isEmpty()) {
                break;
            }
            if (measure(middle.getAsDouble()) == null) {
                return blocked;
            }
        }
        return Reason.CONVERGED;
    }

    /** Halves the wider of the two gaps beside the best point, until neither has room for another. */
    private Reason climb() {
        while (true) {
            double best = peak().orElseThrow().load();
            var loads = new TreeSet<>(rungs.stream().map(Rung::load).toList());
            double below = Objects.requireNonNullElse(loads.lower(best), best);
            double above = Objects.requireNonNullElse(loads.higher(best), best);
            OptionalDouble left = between(below, best, Math::floor);
            OptionalDouble right = between(best, above, Math::ceil);
            OptionalDouble next = left.isPresent() && (right.isEmpty() || best - below >= above - best) ? left : right;
            if (next.isEmpty()) {
                return Reason.CONVERGED;
            }
            if (measure(next.getAsDouble()) == null) {
                return blocked;
            }
        }
    }

    private OptionalDouble between(double low, double high, DoubleUnaryOperator toWhole) {
        boolean fractional = settings.knob().isRate() && RESOLUTION * low < 1;
        double exact = (low + high) / 2;
        double middle =
                fractional ? new BigDecimal(exact, new MathContext(3)).doubleValue() : toWhole.applyAsDouble(exact);
        return high - low > (fractional ? RESOLUTION * low : 1) && low < middle && middle < high
                ? OptionalDouble.of(middle)
                : OptionalDouble.empty();
    }

    private @Nullable Rung measure(double load) {
        if (rungs.size() == settings.maxPoints()) {
            blocked = Reason.BUDGET_POINTS;
            return null;
        }
        double latencySeconds = highest(rung -> !rung.fellBehind() && rung.succeeded())
                .map(rung -> rung.measurement()
                        .metrics()
                        .summary(Quantity.REQUEST_LATENCY, View.SUCCESSFUL)
                        .mean())
                .filter(Double::isFinite)
                .orElse(0.0);
        Optional<Measurement> point = prober.measure(
                settings.knob().at(load),
                plan -> settings.asPoint(plan, rungs.size(), LATENCIES_PER_POINT * latencySeconds));
        Halt.Cause halt = prober.halt().map(Halt::cause).orElse(Halt.Cause.CONSTRAINT);
        // A point that the budget cut short, or that the client held down, is reported, but it is no evidence either
        // way.
        if (point.isEmpty()
                || halt == Halt.Cause.OUT_OF_TIME
                || point.get().caveats().contains(Caveat.CLIENT_LIMITED)) {
            blocked = switch (halt) {
                case OUT_OF_TIME -> Reason.BUDGET_SECONDS;
                case OUT_OF_TOKENS -> Reason.BUDGET_TOKENS;
                default -> Reason.POINT_FAILED;
            };
            return null;
        }
        rungs.add(new Rung(point.get()));
        // An overload that refuses everything ends the bracket, not the run.
        if (halt == Halt.Cause.FAILED && rungs.size() > 1) {
            prober.overrule(Halt.Cause.FAILED);
        }
        return rungs.getLast();
    }

    private boolean isSustained(Rung rung) {
        return rung.isSustained()
                && Curves.of(prober.measurements()).stream()
                        .filter(Curve::hasOwnArrivals)
                        .flatMap(curve -> curve.points().stream())
                        .noneMatch(point ->
                                point.load() == rung.load() && point.caveats().contains(Caveat.TOO_SHORT));
    }

    private boolean passes(Rung rung) {
        return rung.keeps(settings.slos()) && !rung.fellBehind();
    }

    private Optional<Rung> highest(Predicate<Rung> wanted) {
        return rungs.stream().filter(wanted).max(Comparator.comparingDouble(Rung::load));
    }

    private Optional<Rung> firstFail() {
        return rungs.stream().filter(rung -> !passes(rung)).min(Comparator.comparingDouble(Rung::load));
    }

    /** Of equals, the lowest load. */
    private Optional<Rung> peak() {
        return rungs.stream()
                .filter(Rung::succeeded)
                .max(Comparator.comparingDouble(Rung::throughput).thenComparingDouble(rung -> -rung.load()));
    }
}
