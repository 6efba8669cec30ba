package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.SaturationKnee;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.search.Knob;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server that can be measured with noise, as a method sees it, and without, to find the true answers. */
public final class KnownServer {
    public static final Latency LATENCY = Latency.parse("e2e_mean");

    private static final int DENSE_POINTS = 160;
    private static final int DENSE_SIMULATED_POINTS = 32;
    private static final double SCAN_RATIO = 1.25;
    private static final double RESOLUTION = 0.004;
    private static final double FLAT = 0.005;

    /** Makes a target for one trial. */
    @FunctionalInterface
    public interface Noisy {
        Target target(Conditions conditions, long seed);
    }

    private final Family family;
    private final Knob knob;
    private final Noisy noisy;
    private final DoubleFunction<OperatingPoint> exact;
    private final double farLoad;
    private final double reach;
    private final Map<Double, OperatingPoint> known = new ConcurrentHashMap<>();

    /**
     * Wraps a formula or a simulator.
     *
     * @param exact the point at a load with no noise, or with as little as a long run leaves
     * @param farLoad one beyond which throughput rises no further; for a server with no knee, where its sweeps end
     * @param reach where its sweeps end, as a multiple of the saturation point
     */
    public KnownServer(
            Family family, Knob knob, Noisy noisy, DoubleFunction<OperatingPoint> exact, double farLoad, double reach) {
        this.family = family;
        this.knob = knob;
        this.noisy = noisy;
        this.exact = exact;
        this.farLoad = farLoad;
        this.reach = reach;
    }

    public Family family() {
        return family;
    }

    public Knob knob() {
        return knob;
    }

    public OperatingPoint exactlyAt(double load) {
        return known.computeIfAbsent(knob.nearest(load), exact::apply);
    }

    Target target(Conditions conditions, long seed) {
        return noisy.target(conditions, seed);
    }

    public double topLoad() {
        return saturation().isPresent() ? reach * saturation().getAsDouble() : farLoad;
    }

    public Curve denseSweep(double top) {
        int points = family == Family.SIMULATED ? DENSE_SIMULATED_POINTS : DENSE_POINTS;
        return exactSweep(IntStream.rangeClosed(1, points).mapToDouble(i -> top * i / points));
    }

    Curve exactSweep(DoubleStream loads) {
        return curve(
                loads.map(knob::nearest).distinct().mapToObj(this::exactlyAt).toList());
    }

    Curve curve(List<OperatingPoint> points) {
        return new Curve(
                family.key(),
                knob.axis(),
                Origin.SIMULATED,
                Origin.SIMULATED,
                knob.arrivals() == null ? null : knob.arrivals().key(),
                points);
    }

    /** The least load that gives 95% of the plateau, between whole streams if need be. */
    public OptionalDouble saturation() {
        if (family == Family.NO_KNEE) {
            return OptionalDouble.empty();
        }
        double peak = peakLoad();
        double target = SaturationKnee.SHARE_OF_PLATEAU * plateau(peak);
        double below = lastThat(load -> throughput(load) < target, peak);
        double above = knob.isRate() ? below * (1 + RESOLUTION) : below + 1;
        return OptionalDouble.of(below
                + (above - below)
                        * Math.clamp((target - throughput(below)) / (throughput(above) - throughput(below)), 0, 1));
    }

    /** The level at which throughput settles, which preemptions put a little below its peak; if it keeps falling, the peak. */
    private double plateau(double peakLoad) {
        boolean settles = Math.abs(throughput(farLoad / SCAN_RATIO) / throughput(farLoad) - 1) < FLAT;
        return throughput(settles ? farLoad : peakLoad);
    }

    public double peakLoad() {
        return highest(this::throughput);
    }

    public double powerKnee() {
        return highest(load ->
                throughput(load) / exactlyAt(load).latenciesMs().getOrDefault(LATENCY, Double.POSITIVE_INFINITY));
    }

    /** The highest sustained load that keeps the SLO. */
    public double capacity(Slo slo) {
        return lastThat(
                load -> exactlyAt(load).caveats().isEmpty()
                        && exactlyAt(load).latenciesMs().getOrDefault(slo.latency(), Double.POSITIVE_INFINITY)
                                <= slo.limitMs(),
                farLoad);
    }

    private double throughput(double load) {
        return Objects.requireNonNull(exactlyAt(load).throughput());
    }

    private double leastLoad() {
        return knob.isRate() ? farLoad / 100 : 1;
    }

    /** Bisects a test that holds at low loads only. */
    private double lastThat(DoublePredicate holds, double upTo) {
        double low = leastLoad();
        double high = upTo;
        while (high - low > (knob.isRate() ? RESOLUTION * high : 1)) {
            double middle = knob.nearest((low + high) / 2);
            low = holds.test(middle) ? middle : low;
            high = low == middle ? high : middle;
        }
        return low;
    }

    /** Scans for the highest value of a function with one top, then closes in on it. */
    private double highest(DoubleUnaryOperator figure) {
        Comparator<Double> byFigure = Comparator.comparingDouble(figure::applyAsDouble);
        double best = DoubleStream.iterate(farLoad, load -> load >= leastLoad(), load -> load / SCAN_RATIO)
                .boxed()
                .max(byFigure)
                .orElseThrow();
        for (double ratio = Math.sqrt(SCAN_RATIO); ratio > 1 + RESOLUTION; ratio = Math.sqrt(ratio)) {
            best = Stream.of(best, best / ratio, Math.min(farLoad, best * ratio))
                    .max(byFigure)
                    .orElseThrow();
        }
        return knob.nearest(best);
    }
}
