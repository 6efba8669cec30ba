package dev.kneecap.engine.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.log.RequestLog;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.result.Lengths;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.search.FixedLoads;
import dev.kneecap.analysis.stop.Rule;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.run.Workloads;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.reports.words.Words;
import dev.kneecap.sim.calibrate.SweepEvidence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** How a sweep was measured: the requests, and the plan of the point at each value of the knob. */
final class Protocol {
    private static final int UNTHROTTLED_IN_FLIGHT = 512;
    private static final List<String> DATA_KEYS = List.of("data", "data_loader", "data_column_mapper");
    private static final List<String> TIMING_KEYS =
            List.of("warmup", "cooldown", "rampup_duration", "max_concurrency", "burstiness");

    /** These send a number of requests and wait for them all, so a result tells how its point was sized. */
    private static final List<String> COUNTING_TOOLS = List.of("vLLM", "SGLang", "AIPerf");

    /** Lengths that are out by more than this factor would be fitted as speed. */
    private static final double OTHER_LENGTH = 1.25;

    private final Sweep sweep;
    private final Curve curve;
    private final boolean replays;
    private final SavedRun report;
    private final RunSpec spec;
    private final Load fixed;
    private final Workload workload;
    private final Map<Double, Long> requestsByLoad = new HashMap<>();
    private final List<String> notes = new ArrayList<>();

    Protocol(Sweep sweep, CalibrateOptions options) {
        this.sweep = sweep;
        curve = sweep.curve();
        BadInputException.require(
                !curve.axis().equals(Axis.UNNAMED),
                "the file does not say what its load is; add --axis rate, concurrency or burst");

        report = SavedRun.read(options.source().files().getFirst());
        ObjectNode saved = report.options();
        JsonNode given = options.measuredWith().tree().path("spec");
        Predicate<String> isGiven = options.measuredWith()::has;
        replays = !report.benchmarks().isEmpty()
                && options.source().files().size() == 1
                && Stream.of("profile", "constraints", "seed").noneMatch(isGiven);
        var run = new RunOptions();
        if (!isGiven.test("data") && !saved.has("data")) {
            run.data(meanLengths(sweep.lengths()));
        }
        for (String key : List.of("data", "data_loader", "data_column_mapper", "tokenizer", "constraints", "seed")) {
            JsonNode from = isGiven.test(DATA_KEYS.contains(key) ? "data" : key) ? given : saved;
            if (from.has(key)) {
                run.set(key, from.get(key));
            }
        }
        boolean ownProfile = isGiven.test("profile");
        spec = RunSpec.of(run.set("profile", profile((ownProfile ? given : saved).path("profile"), ownProfile)));
        BadInputException.require(
                spec.search() instanceof FixedLoads && spec.worstCase().size() == 1,
                "--profile must give the one load that " + curve.axis().name() + " was varied under");
        fixed = spec.worstCase().getFirst().load();
        workload = Workloads.lengths(spec);
        noteOtherLengths(sweep.lengths());
        if (fixed instanceof Load.Rate rate
                && curve.axis().equals(Axis.RATE)
                && curve.arrivals() == null
                && !(ownProfile && given.path("profile").has("kind"))) {
            notes.add("arrivals were taken to be " + rate.arrivals().key()
                    + "; --profile kind=constant or kind=poisson says which they were");
        }
        if (COUNTING_TOOLS.contains(sweep.setup().server().getOrDefault("tool", ""))) {
            sweep.trials().forEach(trial -> requestsByLoad.put(trial.load(), trial.succeeded()));
        }
    }

    private String meanLengths(Lengths lengths) {
        if (lengths.input() == null || lengths.output() == null) {
            throw new BadInputException(
                    "--data is required: the lengths that were measured, as in --data prompt_tokens=1024,output_tokens=256");
        }
        notes.add("every request was taken to have the file's mean lengths (" + lengths.describe()
                + "); --data gives their spread");
        return "prompt_tokens=" + Math.round(lengths.input()) + ",output_tokens=" + Math.round(lengths.output());
    }

    private void noteOtherLengths(Lengths measured) {
        Lengths simulated = Workloads.means(workload);
        BiPredicate<@Nullable Double, @Nullable Double> differ = (one, other) ->
                one != null && other != null && Math.max(one, other) > OTHER_LENGTH * Math.min(one, other);
        if (differ.test(measured.input(), simulated.input()) || differ.test(measured.output(), simulated.output())) {
            notes.add("the file's requests (" + measured.describe() + ") are not those of --data ("
                    + simulated.describe() + "), so the terms will be wrong for any other workload");
        }
    }

    /** A profile of one point. On an axis of load, that point only shows the pattern that all of them follow. */
    private JsonNode profile(JsonNode stated, boolean own) {
        ObjectNode profile = stated instanceof ObjectNode object ? object.deepCopy() : JsonValues.object();
        String kind = profile.path("kind").asString("");
        if (curve.axis().isServerSetting()) {
            BadInputException.require(
                    !kind.isEmpty(),
                    "--profile is required: the load that " + curve.axis().name()
                            + " was varied under, as in --profile kind=burst,requests=2000");
            return profile;
        }
        if (!own || kind.equals("sweep")) {
            profile.retain(TIMING_KEYS);
        }
        String wanted = switch (curve.axis().name()) {
            case "concurrency" -> "concurrent";
            case "burst" -> "burst";
            default -> rateKind(kind);
        };
        BadInputException.require(
                !own || List.of("", wanted, "sweep").contains(kind),
                "--profile: kind " + kind + " does not fit the file, whose axis is "
                        + curve.axis().name());
        return switch (wanted) {
            case "concurrent" -> profile.put("kind", wanted).put("streams", 1).without("max_concurrency");
            case "burst" -> profile.put("kind", wanted).put("requests", 1);
            case "replay" -> profile.put("kind", wanted).put("time_scale", 1);
            default -> profile.put("kind", wanted).put("rate", 1);
        };
    }

    private String rateKind(String stated) {
        if (List.of("constant", "async", "poisson", "replay").contains(stated)) {
            return stated;
        }
        String arrivals = Objects.requireNonNullElse(curve.arrivals(), stated.equals("sweep") ? "constant" : "poisson");
        return arrivals.equals("constant") ? arrivals : "poisson";
    }

    Workload workload() {
        return workload;
    }

    /** Each run of a report apart, as it was made; or else the curve's points. */
    List<SweepEvidence.Run> runs() {
        return replays
                ? report.runs(sweep.trials(), curve.axis(), this::planAt)
                : curve.points().stream()
                        .map(point -> new SweepEvidence.Run(point, ServerStats.UNKNOWN, planAt(point.load()), false))
                        .toList();
    }

    PointPlan planAt(double value) {
        int index = (int)
                curve.points().stream().filter(point -> point.load() < value).count();
        PointPlan plan = spec.template().plan(index, curve.axis().isServerSetting() ? fixed : loadAt(value));
        int requests = Math.clamp(requestsByLoad.getOrDefault(value, 0L), 0, RequestLog.MAX_REQUESTS);
        return plan.isSized() || requests == 0 ? plan : plan.with(new Rule.MaxRequests(requests));
    }

    private Load loadAt(double value) {
        if (Double.isInfinite(value)) {
            boolean capped = fixed instanceof Load.Rate && fixed.maxConcurrency() != Load.NO_CAP;
            return new Load.Throughput(capped ? fixed.maxConcurrency() : UNTHROTTLED_IN_FLIGHT);
        }
        BadInputException.require(
                value > 0 && (curve.axis().equals(Axis.RATE) || (value == Math.rint(value) && value <= 1e6)),
                Words.load(curve.axis(), value) + " cannot be simulated");
        return switch (fixed) {
            case Load.Rate rate -> new Load.Rate(value, rate.arrivals(), rate.maxConcurrency());
            case Load.Replay trace ->
                new Load.Replay(trace.value() / value, trace.requests(), trace.traceSeconds(), trace.maxConcurrency());
            case Load.Burst _ -> new Load.Burst((int) value);
            default -> new Load.Concurrent((int) value);
        };
    }

    /** What the file left unsaid, and had to be supposed. */
    List<String> notes() {
        return notes;
    }
}
