package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.curve.Reading;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.curve.Wall;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.SegmentedKnee;
import dev.kneecap.analysis.metrics.Objectives;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.search.Budget;
import dev.kneecap.analysis.search.PointTemplate;
import dev.kneecap.analysis.search.Prober;
import dev.kneecap.analysis.search.auto.AutoResult;
import dev.kneecap.analysis.search.auto.AutoSearch;
import dev.kneecap.analysis.search.knee.KneeConclusion;
import dev.kneecap.analysis.search.knee.KneeSearch;
import dev.kneecap.analysis.search.ramp.AutoTune;
import dev.kneecap.analysis.search.ramp.RampResult;
import dev.kneecap.analysis.search.ramp.Rung;
import dev.kneecap.analysis.stop.Rule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The experiments on one known server. Everything follows from the generator's seed. */
public final class Trials {
    private static final String AUTO = "Kneecap auto";
    private static final String RAMP = "Benchmark Runner";
    private static final KneeSearch GUIDELLM = new KneeSearch(List.of(1, 5, 10, 20, 40, 80, 160), true, 5, 5);
    private static final PointTemplate GUIDELLM_POINTS = PointTemplate.of(new Rule.MaxDuration(60));
    private static final Budget RAMP_BUDGET = new Budget(3600, Long.MAX_VALUE);
    private static final Budget HURRY = new Budget(180, Long.MAX_VALUE);
    private static final int MIN_TURN_REQUESTS = 20;

    private final KnownServer server;
    private final RandomGenerator random;
    private final List<Attempt> attempts = new ArrayList<>();

    public Trials(KnownServer server, RandomGenerator random) {
        this.server = server;
        this.random = random;
    }

    public List<Attempt> attempts() {
        return attempts;
    }

    /** Gives every finder the same sweep, measured under conditions drawn at random. */
    public void ofFinders(Map<String, KneeFinder> finders, boolean withCapacity) {
        Conditions conditions = Conditions.random(random);
        List<Measurement> points = sweep(conditions, conditions.grid().loads(server.topLoad()));
        var scored = new LinkedHashMap<>(finders);
        // In a closed loop the latency is nearly flat below saturation, and no one would set a limit there.
        double share = server.knob().isRate() ? random.nextDouble(0.6, 0.95) : random.nextDouble(1.2, 1.7);
        if (withCapacity && server.family() != Family.NO_KNEE) {
            double load = server.saturation().orElseThrow() * share;
            double limitMs =
                    Objects.requireNonNull(server.exactlyAt(load).latenciesMs().get(KnownServer.LATENCY));
            scored.put("Kneecap capacity", Finders.capacity(new Slo(KnownServer.LATENCY, limitMs * (1 + 1e-9))));
        }
        Curve stated =
                server.curve(points.stream().map(Measurement::operatingPoint).toList());
        Curve curve = conditions.errorsStated() ? stated : withoutErrors(stated);
        scored.forEach((name, finder) ->
                add(Experiment.FINDER, name, conditions.labels(), finder.truth(server), finder.find(curve), points));
    }

    /** Holds the finders' answers so far to the saturation point, whatever each says that it is after. */
    public void againstSaturation() {
        OptionalDouble saturation = server.saturation();
        attempts.addAll(attempts.stream()
                .filter(attempt -> attempt.experiment() == Experiment.FINDER)
                .map(attempt -> new Attempt(
                        Experiment.SAME_TARGET,
                        attempt.method(),
                        attempt.family(),
                        attempt.labels(),
                        saturation.isPresent() ? saturation.getAsDouble() : null,
                        attempt.answer() == null
                                ? null
                                : new Estimate(attempt.answer().load(), null),
                        attempt.points(),
                        attempt.serverSeconds()))
                .toList());
    }

    /** Holds each finder's answer on a longer sweep against its own on the first part of it. */
    public void ofLongerSweep(Map<String, KneeFinder> finders) {
        double top = server.topLoad();
        Curve shorter = withoutErrors(server.exactSweep(Conditions.Grid.GEOMETRIC.loads(top)));
        Curve longer = withoutErrors(server.exactSweep(
                DoubleStream.concat(Conditions.Grid.GEOMETRIC.loads(top), DoubleStream.of(2 * top, 4 * top))));
        if (Wall.of(shorter).found()) {
            finders.forEach((name, finder) -> finder.find(shorter)
                    .ifPresent(before -> attempts.add(new Attempt(
                            Experiment.LONGER_SWEEP,
                            name,
                            server.family(),
                            List.of(),
                            before.load(),
                            finder.find(longer)
                                    .flatMap(after -> Finders.bare(after.load()))
                                    .orElse(null),
                            longer.points().size(),
                            0))));
        }
    }

    public void ofKneeSearches() {
        Prober prober = prober(PointTemplate.of(), List.of(), Budget.UNLIMITED);
        var auto =
                (AutoResult) AutoSearch.of(server.knob(), List.of()).run(prober).orElseThrow();
        add(
                Experiment.KNEE_SEARCH,
                AUTO,
                List.of(),
                server.saturation(),
                Optional.ofNullable(auto.findings()).flatMap(findings -> Finders.saturation(findings.saturation())),
                prober.measurements());
        if (server.knob().isRate()) {
            return;
        }
        prober = prober(GUIDELLM_POINTS, List.of(), Budget.UNLIMITED);
        var knee = (KneeConclusion) GUIDELLM.run(prober).orElseThrow();
        Double ownTruth = SegmentedKnee.fit(
                        Reading.of(server.denseSweep(GUIDELLM.initialStreams().getLast())))
                .knee();
        add(
                Experiment.KNEE_SEARCH,
                "GuideLLM knee",
                List.of(),
                ownTruth == null ? OptionalDouble.empty() : OptionalDouble.of(ownTruth),
                Finders.bare(knee.combined().throughput().knee()),
                prober.measurements());
        // Only a curve that turns back has one load of peak throughput.
        if (server.family() == Family.BACKWARD) {
            ofRamp(Experiment.KNEE_SEARCH, List.of(), server.peakLoad(), RAMP_BUDGET);
        }
    }

    public void ofCapacitySearches(Slo slo) {
        double truth = server.capacity(slo);
        ofAuto(Experiment.CAPACITY_SEARCH, slo, truth, Budget.UNLIMITED);
        ofRamp(Experiment.CAPACITY_SEARCH, List.of(slo), truth, RAMP_BUDGET);
        ofAuto(Experiment.HURRIED_SEARCH, slo, truth, HURRY);
        ofRamp(Experiment.HURRIED_SEARCH, List.of(slo), truth, HURRY);
    }

    private void ofAuto(Experiment experiment, Slo slo, double truth, Budget budget) {
        Prober prober = prober(PointTemplate.of(), List.of(slo), budget);
        var auto = (AutoResult)
                AutoSearch.of(server.knob(), List.of(slo)).run(prober).orElseThrow();
        add(
                experiment,
                AUTO,
                labels(List.of(slo)),
                OptionalDouble.of(truth),
                Optional.ofNullable(auto.findings()).map(Findings::capacityEstimate),
                prober.measurements());
    }

    /** With its defaults, but for Poisson arrivals and a lower bound that a slow server can hold. */
    private void ofRamp(Experiment experiment, List<Slo> slos, double truth, Budget budget) {
        boolean rate = server.knob().isRate();
        var tune = new AutoTune(
                server.knob(),
                truth < 4 ? server.knob().nearest(truth / 4) : 4,
                1024,
                slos,
                12,
                100,
                rate ? 30 : 10,
                0,
                true);
        Prober prober = prober(PointTemplate.of(), slos, budget);
        Rung answer = ((RampResult) tune.run(prober).orElseThrow()).answer();
        add(
                experiment,
                RAMP,
                labels(slos),
                OptionalDouble.of(truth),
                Finders.bare(answer == null ? null : answer.load()),
                prober.measurements());
    }

    private List<String> labels(List<Slo> slos) {
        return slos.stream()
                .flatMap(slo ->
                        Stream.of(server.knob().axis().name(), slo.latency().key()))
                .toList();
    }

    private Prober prober(PointTemplate points, List<Slo> slos, Budget budget) {
        long seed = random.nextLong();
        var template = new PointTemplate(points.constraints(), points.timing(), seed, 0, new Objectives(slos, 0));
        return new Prober(server.target(Conditions.USUAL, seed), template, budget);
    }

    private List<Measurement> sweep(Conditions conditions, DoubleStream loads) {
        Target target = server.target(conditions, random.nextLong());
        return loads.map(server.knob()::nearest)
                .distinct()
                .mapToObj(load -> target.measure(PointPlan.of(
                                server.knob().at(load),
                                new Rule.MaxCompleted(
                                        (conditions.turns() + 1) * Math.max(MIN_TURN_REQUESTS, (int) load)))
                        .with(new Timing(0, Phase.of(1.0 / (conditions.turns() + 1)), Phase.NONE))
                        .withSeed(random.nextLong())))
                .toList();
    }

    /** As a table from another tool would have it. */
    private static Curve withoutErrors(Curve curve) {
        return new Curve(
                curve.name(),
                curve.axis(),
                Origin.MEASURED,
                Origin.MEASURED,
                null,
                curve.points().stream()
                        .map(point -> new OperatingPoint(
                                point.load(),
                                point.throughput(),
                                point.requestsPerSecond(),
                                point.latenciesMs(),
                                point.unsupported(),
                                point.caveats(),
                                null,
                                null))
                        .toList());
    }

    private void add(
            Experiment experiment,
            String method,
            List<String> labels,
            OptionalDouble truth,
            Optional<Estimate> answer,
            List<Measurement> points) {
        attempts.add(new Attempt(
                experiment,
                method,
                server.family(),
                labels,
                truth.isPresent() ? truth.getAsDouble() : null,
                answer.orElse(null),
                points.size(),
                points.stream().mapToDouble(Measurement::seconds).sum()));
    }
}
