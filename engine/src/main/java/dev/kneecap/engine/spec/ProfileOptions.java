package dev.kneecap.engine.spec;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.load.Arrivals;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Phase;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Timing;
import dev.kneecap.analysis.search.FixedLoads;
import dev.kneecap.analysis.search.Knob;
import dev.kneecap.analysis.search.RateSweep;
import dev.kneecap.analysis.search.Search;
import dev.kneecap.analysis.search.SettingSweep;
import dev.kneecap.analysis.search.Stages;
import dev.kneecap.analysis.search.auto.AutoSearch;
import dev.kneecap.analysis.search.knee.KneeSearch;
import dev.kneecap.analysis.search.ramp.AutoTune;
import dev.kneecap.analysis.stop.Constraint;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads {@code --profile} into a search. */
final class ProfileOptions {

    private static final Range BURSTINESS = new Range("a number from 0.01 to 100", x -> x >= 0.01 && x <= 100);
    private static final double SIMULATED_PRECISION = 0.02;
    private static final int SIMULATED_POINTS = 24;
    private static final int SIMULATED_POINT_REQUESTS = 20_000;
    private static final int QUEUE_POINT_REQUESTS = 100_000;
    /** The most requests that a simulated point gets, over the least. */
    private static final int SIMULATED_SPAN = 10;

    private static final int SWEEP_IN_FLIGHT = 512;
    private static final int SETTING_SWEEP_REQUESTS = 2000;

    private final Fields fields;
    private final Backend backend;
    private final Data data;
    private final List<Slo> slos;
    private final Latency latency;
    private final Seed seed;

    ProfileOptions(Fields fields, Backend backend, Data data, List<Slo> slos, Latency latency, Seed seed) {
        this.latency = latency;
        this.fields = fields;
        this.backend = backend;
        this.data = data;
        this.slos = slos;
        this.seed = seed;
    }

    Timing timing() {
        return new Timing(
                fields.number("rampup_duration", Range.NOT_NEGATIVE).orElse(0.0), phase("warmup"), phase("cooldown"));
    }

    private Phase phase(String key) {
        if (!fields.raw(key).isObject()) {
            return fields.number(key, Range.NOT_NEGATIVE).map(Phase::of).orElse(Phase.NONE);
        }
        return fields.object(key)
                .read(phase -> new Phase(
                        phase.number("percent", Range.FRACTION_BELOW_ONE).orElse(0.0),
                        phase.number("value", Range.NOT_NEGATIVE).orElse(0.0),
                        phase.choice("mode", Phase.Mode.PREFER_DURATION)));
    }

    /** With settings to vary, the profile gives the load that they are measured under. */
    Search search(List<PointPlan.Setting> settings) {
        if (settings.isEmpty()) {
            return fields.text("kind").map(this::search).orElseGet(this::defaultSearch);
        }
        Search search = fields.text("kind")
                .map(this::search)
                .orElse(new FixedLoads(List.of(new Load.Burst(SETTING_SWEEP_REQUESTS))));
        if (search instanceof FixedLoads(List<Load> loads)) {
            return new SettingSweep(loads, settings);
        }
        throw fields.fault("--vary needs a fixed load, such as kind=burst,requests=1000 or kind=concurrent,streams=64");
    }

    private Search defaultSearch() {
        return search(backend instanceof HttpBackend ? "sweep" : "auto");
    }

    private Search search(String kind) {
        return switch (kind) {
            case "synchronous" -> new FixedLoads(List.of(new Load.Synchronous()));
            case "concurrent" -> loads(fields.counts("streams", Range.STREAMS), Load.Concurrent::new);
            case "throughput" -> new FixedLoads(List.of(new Load.Throughput(cap().orElse(maxInFlight()))));
            case "constant", "async" -> loads(fields.numbers("rate", Range.POSITIVE), rateKnob(Arrivals.CONSTANT)::at);
            case "poisson" -> loads(fields.numbers("rate", Range.POSITIVE), rateKnob(burstiness())::at);
            case "burst" -> loads(fields.counts("requests", Range.REQUESTS), Load.Burst::new);
            case "replay" -> replay();
            case "sweep" -> sweep();
            case "knee" -> knee();
            case "auto" -> auto();
            case "goodput" -> goodput();
            case "auto_tune" -> autoTune();
            case "stages" -> stages();
            default ->
                throw fields.fault(
                        "unknown kind '" + kind
                                + "'; use auto, goodput, synchronous, concurrent, throughput, constant, poisson, burst, replay, sweep, knee, auto_tune or stages");
        };
    }

    private static <T> Search loads(List<T> values, Function<T, Load> load) {
        return new FixedLoads(values.stream().map(load).toList());
    }

    private Optional<Integer> cap() {
        return fields.count("max_concurrency", Range.STREAMS);
    }

    /** Keeps a live client within its memory and its sockets. */
    private static int maxInFlight() {
        return (int) Environment.KNEECAP_MAX_CONCURRENCY.number(Range.STREAMS);
    }

    private int openLoopCap() {
        return cap().orElse(backend instanceof HttpBackend ? maxInFlight() : Load.NO_CAP);
    }

    private Knob rateKnob(Arrivals arrivals) {
        return new Knob(arrivals, openLoopCap());
    }

    private Arrivals burstiness() {
        return new Arrivals(fields.number("burstiness", BURSTINESS).orElse(1.0));
    }

    /** Benchmark Runner's rates are constant unless {@code arrivals} says otherwise. */
    private Knob runnerKnob() {
        return knob(fields.text("arrivals").map(Arrivals::parse).orElse(Arrivals.CONSTANT), "rate");
    }

    private Knob knob(Arrivals arrivals, String defaultAxis) {
        Knob rate = rateKnob(arrivals);
        return switch (fields.text("axis").orElse(defaultAxis)) {
            case "rate" -> rate;
            case "concurrency" -> Knob.STREAMS;
            default -> throw fields.fault("axis must be rate or concurrency");
        };
    }

    private Search sweep() {
        return new RateSweep(
                fields.count("sweep_size", Range.whole(2, 1000)).orElse(10),
                fields.text("strategy_type").map(Arrivals::parse).orElse(Arrivals.CONSTANT),
                cap().orElse(SWEEP_IN_FLIGHT));
    }

    private Search replay() {
        if (!(data instanceof Data.Lengths(Trace trace))) {
            throw fields.fault("replay needs a trace: --data kind=trace,path=FILE");
        }
        List<Double> scales = fields.has("time_scale") ? fields.numbers("time_scale", Range.POSITIVE) : List.of(1.0);
        return loads(scales, scale -> Load.Replay.of(trace, scale, openLoopCap()));
    }

    private Search knee() {
        Optional<Integer> min = fields.count("min_streams", Range.STREAMS);
        Optional<Integer> max = fields.count("max_streams", Range.STREAMS);
        Optional<Integer> count = fields.count("count", Range.POINTS);
        boolean listed = fields.has("initial_streams");
        fields.require(
                Stream.of(min, max, count).allMatch(key -> key.isEmpty() == listed),
                "give either initial_streams, or all of min_streams, max_streams and count");
        return new KneeSearch(
                listed
                        ? fields.counts("initial_streams", Range.STREAMS)
                        : KneeSearch.evenlySpaced(min.orElseThrow(), max.orElseThrow(), count.orElseThrow()),
                fields.flag("adaptive", false),
                fields.count("points_each_side", Range.POINTS).orElse(5),
                fields.count("max_step", Range.whole(1, 10_000)).orElse(5));
    }

    /** Simulated time is free, so there the search is more precise, and finds the knees as well as the capacity. */
    private Search auto() {
        boolean live = backend instanceof HttpBackend;
        boolean thinks = backend instanceof QueueBackend queue && queue.queue().thinkSeconds() > 0;
        Knob knob = knob(
                burstiness(), thinks || (live && slos.isEmpty() && !fields.has("burstiness")) ? "concurrency" : "rate");
        fields.require(knob.isRate() || !fields.has("burstiness"), "burstiness applies to axis=rate");
        AutoSearch defaults = AutoSearch.of(knob, slos);
        Range load = knob.isRate() ? Range.POSITIVE : Range.STREAMS;
        int maxRequests = fields.count("max_point_requests", Range.REQUESTS)
                .orElse(Math.max(defaults.maxRequests(), SIMULATED_SPAN * minPointRequests()));
        return new AutoSearch(
                knob,
                latency,
                slos,
                fields.flag("knees", !live) || slos.isEmpty(),
                fields.number("precision", Range.OPEN_FRACTION)
                        .orElse(live ? defaults.precision() : SIMULATED_PRECISION),
                fields.count("max_points", Range.POINTS).orElse(live ? defaults.maxPoints() : SIMULATED_POINTS),
                fields.number("start", load).orElse(0.0),
                fields.number("max_load", load).orElse(knob.isRate() ? defaults.maxLoad() : maxInFlight()),
                Math.min(minPointRequests(), maxRequests / 2),
                maxRequests);
    }

    /** GuideLLM's search for the most streams that keep their objectives. */
    private Search goodput() {
        fields.require(!slos.isEmpty(), "goodput needs objectives, as in --metrics slo.ttft_ms=500,slo.tpot_ms=50");
        fields.only("confidence", "0.95");
        return new AutoSearch(
                Knob.STREAMS,
                latency,
                slos,
                false,
                fields.number("tolerance", Range.OPEN_FRACTION).orElse(0.1) / 2,
                fields.count("max_probes", Range.POINTS).orElse(15),
                fields.count("initial_streams", Range.STREAMS).orElse(4),
                fields.count("max_streams", Range.STREAMS).orElse(1024),
                minPointRequests(),
                Math.max(AutoSearch.DEFAULT_POINT_REQUESTS, SIMULATED_SPAN * minPointRequests()));
    }

    private int minPointRequests() {
        return switch (backend) {
            case HttpBackend _ -> AutoSearch.DEFAULT_MIN_REQUESTS;
            case QueueBackend _ -> QUEUE_POINT_REQUESTS;
            default -> SIMULATED_POINT_REQUESTS;
        };
    }

    private Search autoTune() {
        Knob knob = runnerKnob();
        Range bound = knob.isRate() ? Range.POSITIVE : Range.STREAMS;
        return new AutoTune(
                knob,
                fields.number("lower_bound", bound).orElse(4.0),
                fields.number("upper_bound", bound).orElse(1024.0),
                slos,
                fields.count("max_points", Range.POINTS).orElse(12),
                fields.count("min_requests", Range.REQUESTS).orElse(100),
                fields.number("multiplier", Range.POSITIVE).orElse(knob.isRate() ? 30.0 : 10.0),
                fields.flag("probe_saturation", true) ? cap().orElse(SWEEP_IN_FLIGHT) : 0,
                !seed.pinned());
    }

    private Search stages() {
        Knob knob = runnerKnob();
        fields.require(
                fields.has("stages"), "stages is required: a list such as [{\"rate\": 2, \"max_requests\": 60}]");
        var stages = new ArrayList<Stages.Stage>();
        for (JsonNode item : fields.items("stages")) {
            stages.add(new Fields("stage " + (stages.size() + 1), item).read(stage -> {
                double load = stage.required(
                        "rate", key -> stage.number(key, knob.isRate() ? Range.POSITIVE : Range.STREAMS));
                Stream<Rule> limits = Stream.concat(
                        stage.count("max_requests", Range.REQUESTS).map(Rule.MaxRequests::new).stream(),
                        stage.number("max_seconds", Range.POSITIVE).map(Rule.MaxDuration::new).stream());
                return new Stages.Stage(
                        knob.at(load), limits.map(Constraint::of).toList());
            }));
        }
        return new Stages(stages, seed.given() && !seed.pinned());
    }
}
