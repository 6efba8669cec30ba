package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.clock.Simulation;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The points of a sweep. Each is simulated as {@code run} would, so that a run reproduces the predictions. */
public final class SweepEvidence implements Evidence {
    private static final int SEARCH_REQUESTS = 1000;

    /** An open loop needs this many times the requests that it has in flight, to fill the server and settle. */
    private static final int REQUESTS_PER_IN_FLIGHT = 20;

    private static final int MAX_SEARCH_REQUESTS = 10_000;
    /** The share of a point's own error that is left when the simulation has the same requests: timing still differs. */
    private static final double UNSHARED = 0.5;

    private static final List<Statistic> PREFERRED = List.of(Statistic.MEAN, Statistic.TYPICAL, Statistic.P50);

    private static final Latency TTFT_P95 = new Latency(Latency.Metric.TTFT, Statistic.P95);

    private final Curve curve;
    private final Workload workload;
    private final List<Run> runs;
    private final DoubleFunction<ServerSpec> serverAt;
    private final Map<Figure, Latency> latencies = new EnumMap<>(Figure.class);
    private final List<Observed> points;

    /**
     * What was measured at one load, and the plan that measures it again.
     *
     * @param sameLuck whether that plan sends the very requests that were sent then
     */
    public record Run(OperatingPoint point, ServerStats server, PointPlan plan, boolean sameLuck) {}

    /** The runs are those behind the curve; {@code serverAt} gives the server for each value of its knob. */
    public SweepEvidence(Curve curve, List<Run> runs, Workload workload, DoubleFunction<ServerSpec> serverAt) {
        this.curve = curve;
        this.runs = runs.stream()
                .sorted(Comparator.comparingDouble(run -> run.point().load()))
                .toList();
        this.workload = workload;
        this.serverAt = serverAt;
        for (Figure figure : List.of(Figure.TTFT, Figure.TPOT, Figure.E2E)) {
            // The end-to-end latency follows from the other two.
            if (latencies.size() < 2) {
                statistic(Latency.Metric.valueOf(figure.name())).ifPresent(latency -> latencies.put(figure, latency));
            }
        }
        // With no error to weigh it by, a tail of a few requests would mislead.
        if (!TTFT_P95.equals(latencies.get(Figure.TTFT))
                && curve.points().stream()
                        .anyMatch(point -> point.relativeError(TTFT_P95).isPresent())) {
            latencies.put(Figure.TTFT_P95, TTFT_P95);
        }
        points = this.runs.stream().map(this::observe).toList();
    }

    private Optional<Latency> statistic(Latency.Metric metric) {
        return Stream.concat(PREFERRED.stream(), Stream.of(Statistic.values()))
                .map(statistic -> new Latency(metric, statistic))
                .filter(latency -> curve.points().stream()
                        .anyMatch(point -> point.latenciesMs().containsKey(latency)))
                .findFirst();
    }

    private Observed observe(Run run) {
        OperatingPoint point = run.point();
        Map<Figure, Double> values = figures(point, latency -> latency);
        var noise = new EnumMap<Figure, Double>(Figure.class);
        for (Figure figure : values.keySet()) {
            Latency latency = latencies.get(figure);
            double own = (latency == null ? point.relativeThroughputError() : point.relativeError(latency)).orElse(0);
            if (isTelling(point, run.plan(), figure)) {
                noise.put(figure, Math.hypot(Observed.usualNoise(figure), run.sameLuck() ? UNSHARED * own : own));
            }
        }
        return new Observed(point.load(), values, noise, run.server());
    }

    private boolean isTelling(OperatingPoint point, PointPlan plan, Figure figure) {
        if (point.hidesTheServer() || point.caveats().contains(Caveat.FAILURES)) {
            return false;
        }
        // In overload a queue grows for as long as the point lasts, so without that length its wait says nothing.
        boolean unbounded = !plan.isSized()
                && (point.isUnthrottled()
                        || (point.isOverloaded() && plan.load().maxConcurrency() == Load.NO_CAP));
        return switch (figure) {
            case THROUGHPUT -> curve.throughputOrigin() != Origin.DERIVED;
            case TTFT, TTFT_P95, E2E -> !unbounded;
            case TPOT -> true;
        };
    }

    private Map<Figure, Double> figures(OperatingPoint point, UnaryOperator<Latency> standIn) {
        var values = new EnumMap<Figure, Double>(Figure.class);
        values.put(Figure.THROUGHPUT, Objects.requireNonNullElse(point.throughput(), 0.0));
        latencies.forEach(
                (figure, latency) -> values.put(figure, point.latenciesMs().getOrDefault(standIn.apply(latency), 0.0)));
        values.values().removeIf(value -> !(value > 0 && Double.isFinite(value)));
        return values;
    }

    @Override
    public Axis axis() {
        return curve.axis();
    }

    @Override
    public Map<Figure, Latency> latencies() {
        return latencies;
    }

    @Override
    public List<Observed> points() {
        return points;
    }

    @Override
    public boolean movesInConvoys(List<Integer> which) {
        return which.stream().allMatch(index -> runs.get(index).plan().load() instanceof Load.Closed)
                && Stream.iterate(workload.requests(0), Iterator::hasNext, UnaryOperator.identity())
                                .limit(SEARCH_REQUESTS)
                                .map(requests -> requests.next().outputTokens())
                                .distinct()
                                .count()
                        == 1;
    }

    @Override
    public List<Predicted> predict(Hypothesis hypothesis, List<Integer> which, Effort effort) {
        return which.parallelStream()
                .map(index -> {
                    Observed point = points.get(index);
                    PointPlan plan = runs.get(index).plan();
                    int requests = (int)
                            Math.clamp(REQUESTS_PER_IN_FLIGHT * point.decoding(), SEARCH_REQUESTS, MAX_SEARCH_REQUESTS);
                    return predictAt(
                            hypothesis,
                            point.load(),
                            effort == Effort.REPORT ? plan : Simulation.sized(plan, requests));
                })
                .toList();
    }

    /** At any value of the knob. */
    public Predicted predictAt(Hypothesis hypothesis, double load, PointPlan plan) {
        Target target = hypothesis.applyTo(serverAt.apply(load)).deployment().target(workload, Watcher.NONE);
        Measurement point = target.measure(plan);
        // A client that is held at its cap is a closed loop, and other tools do not count the wait inside it.
        if (point.caveats().contains(Caveat.CLIENT_LIMITED)) {
            point = target.measure(new PointPlan(
                    plan.index(),
                    new Load.Throughput(plan.load().maxConcurrency()),
                    plan.constraints(),
                    plan.timing(),
                    plan.seed(),
                    plan.sampleSize(),
                    plan.objectives(),
                    null));
        }
        if (point.caveats().contains(Caveat.FAILURES)) {
            throw new BadInputException("the simulated server refuses the requests: "
                    + point.errorCounts().keySet().iterator().next());
        }
        // A source that does not name its statistic most often gives the mean.
        return new Predicted(
                figures(
                        point.operatingPoint(),
                        latency -> latency.statistic() == Statistic.TYPICAL
                                ? new Latency(latency.metric(), Statistic.MEAN)
                                : latency),
                Support.of(point),
                point.server());
    }
}
