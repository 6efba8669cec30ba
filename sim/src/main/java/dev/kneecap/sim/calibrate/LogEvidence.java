package dev.kneecap.sim.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.fit.Timed;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.sim.batch.ServerSpec;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A log of requests, which is replayed whole. A single request's fate turns on the step that it just caught or
 * missed, so the points are the means over groups of consecutive requests.
 */
public final class LogEvidence implements Evidence {
    private static final int GROUPS = 8;

    private final List<Timed> log;
    private final ServerSpec server;
    private final Trace trace;
    private final int groupSize;
    private final double comparableUntilSeconds;
    private final List<Observed> points;

    /** The log is in order of arrival, the first at time 0. */
    public LogEvidence(List<Timed> log, ServerSpec server) {
        this.log = log;
        this.server = server;
        trace = new Trace(log.stream().map(Timed::request).toList());
        groupSize = Math.ceilDiv(log.size(), GROUPS);
        // The log may be the start of a longer one. Requests that it lacks can have joined the batch only after its
        // last one did, so replies that ended later are left out, unless that leaves too few.
        double lastAdmitted = log.getLast().firstTokenSeconds();
        boolean enough = 2
                        * log.stream()
                                .filter(each -> each.lastTokenSeconds() <= lastAdmitted)
                                .count()
                >= log.size();
        comparableUntilSeconds = enough ? lastAdmitted : Double.POSITIVE_INFINITY;
        points = IntStream.range(0, Math.ceilDiv(log.size(), groupSize))
                .mapToObj(group -> {
                    Map<Figure, Double> values = means(log, group);
                    return new Observed(
                            Math.min(log.size(), (group + 1) * groupSize),
                            values,
                            values.keySet().stream().collect(Collectors.toMap(figure -> figure, Observed::usualNoise)),
                            ServerStats.UNKNOWN);
                })
                .toList();
    }

    private Map<Figure, Double> means(List<Timed> timings, int group) {
        List<Integer> ids = IntStream.range(group * groupSize, Math.min(log.size(), (group + 1) * groupSize))
                .boxed()
                .toList();
        var values = new EnumMap<Figure, Double>(Figure.class);
        values.putAll(means(ids.stream()
                .filter(id -> log.get(id).lastTokenSeconds() <= comparableUntilSeconds)
                .map(timings::get)
                .toList()));
        values.put(Figure.TTFT, means(ids.stream().map(timings::get).toList()).getOrDefault(Figure.TTFT, 0.0));
        values.values().removeIf(value -> value <= 0);
        return values;
    }

    /** Each latency's mean over the requests that have it. */
    public static Map<Figure, Double> means(List<Timed> timings) {
        var values = new EnumMap<Figure, Double>(Figure.class);
        BiConsumer<Figure, ToDoubleFunction<Timed>> add = (figure, seconds) -> timings.stream()
                .mapToDouble(seconds)
                .filter(Double::isFinite)
                .average()
                .ifPresent(mean -> values.put(figure, 1e3 * mean));
        add.accept(
                Figure.TTFT, each -> each.firstTokenSeconds() - each.request().arrivalSeconds());
        add.accept(Figure.E2E, each -> each.lastTokenSeconds() - each.request().arrivalSeconds());
        add.accept(
                Figure.TPOT,
                each -> (each.lastTokenSeconds() - each.firstTokenSeconds())
                        / (each.request().outputTokens() - 1));
        return values;
    }

    @Override
    public Axis axis() {
        return Agreement.REQUESTS;
    }

    @Override
    public Map<Figure, Latency> latencies() {
        return Stream.of(Figure.TTFT, Figure.TPOT, Figure.E2E)
                .collect(Collectors.toMap(
                        figure -> figure,
                        figure -> new Latency(Latency.Metric.valueOf(figure.name()), Latency.Statistic.MEAN)));
    }

    @Override
    public List<Observed> points() {
        return points;
    }

    /** A log is replayed at its own arrival times. */
    @Override
    public boolean movesInConvoys(List<Integer> which) {
        return false;
    }

    @Override
    public List<Predicted> predict(Hypothesis hypothesis, List<Integer> which, Effort effort) {
        Measurement replay = replay(hypothesis);
        List<Timed> timings = timings(replay);
        // The batch grew from nothing to its peak.
        Support mean = Support.of(replay);
        var conditions = new Support(
                0, Objects.requireNonNull(replay.server().running()).max(), mean.promptTokens(), mean.outputTokens());
        return which.stream()
                .map(group -> new Predicted(means(timings, group), conditions, replay.server()))
                .toList();
    }

    /** The log as the simulated server would have written it. */
    public List<Timed> timings(Hypothesis hypothesis) {
        return timings(replay(hypothesis));
    }

    private List<Timed> timings(Measurement replay) {
        return replay.samples().stream()
                .sorted(Comparator.comparingInt(RequestRecord::id))
                .map(each -> new Timed(log.get(each.id()).request(), each.firstTokenSeconds(), each.endSeconds()))
                .toList();
    }

    private Measurement replay(Hypothesis hypothesis) {
        var plan = new PointPlan(
                0,
                Load.Replay.of(trace, 1, Load.NO_CAP),
                List.of(),
                Timing.NONE,
                PointPlan.DEFAULT_SEED,
                log.size(),
                Objectives.NONE,
                null);
        Measurement replay = hypothesis
                .applyTo(server)
                .deployment()
                .target(trace, Watcher.NONE)
                .measure(plan);
        if (!replay.errorCounts().isEmpty()) {
            throw new BadInputException("the simulated server refuses a request of the log: "
                    + replay.errorCounts().keySet().iterator().next());
        }
        return replay;
    }
}
