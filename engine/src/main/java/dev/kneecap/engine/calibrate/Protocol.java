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
import dev.kneecap.analysis.workload.SyntheticWorkload;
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
import java.util.Optional;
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

    private static final int TELLING_REQUESTS = 50;

    private final Sweep sweep;
    private final Curve curve;
    private final boolean replays;
    private final boolean sameRequests;
    private final SavedRun report;
    private final RunSpec spec;
    private final Load fixed;
    private final Workload workload;
    private final Map<Double, Long> requestsByLoad = new HashMap<>();
    private final List<String> notes = new ArrayList<>();

    Protocol(Sweep sweep, SavedRun report, CalibrateOptions options) {
        this.report = report;
        this.sweep = sweep;
        curve = sweep.curve();
        BadInputException.require(
                !curve.axis().equals(Axis.UNNAMED),
                "the file does not say what its load is; add --axis rate, concurrency or burst");

        ObjectNode saved = report.options();
        JsonNode given = options.measuredWith().tree().path("spec");
        Predicate<String> isGiven = options.measuredWith()::has;
        replays = !report.benchmarks().isEmpty()
                && options.source().files().size() == 1
                && Stream.of("profile", "constraints", "seed").noneMatch(isGiven);
        boolean ownProfile = isGiven.test("profile");
        var run = new RunOptions().set("profile", profile((ownProfile ? given : saved).path("profile"), ownProfile));
        for (String key : List.of("tokenizer", "constraints", "seed")) {
            copy(key, isGiven.test(key) ? given : saved, run);
        }
        Optional<String> measured = isGiven.test("data") ? Optional.empty() : measuredData(saved);
        sameRequests = measured.isEmpty();
        measured.ifPresentOrElse(
                run::data, () -> DATA_KEYS.forEach(key -> copy(key, isGiven.test("data") ? given : saved, run)));
        spec = RunSpec.of(run);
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

    private static void copy(String key, JsonNode from, RunOptions to) {
        if (from.has(key)) {
            to.set(key, from.get(key));
        }
    }

    /** Requests of the lengths that were measured, unless the file's own options give those. */
    private Optional<String> measuredData(ObjectNode saved) {
        if (saved.has("data") && givesTheMeasuredLengths(saved)) {
            return Optional.empty();
        }
        Optional<String> spread = report.measuredLengths();
        spread.ifPresent(data -> notes.add(
                "the run's --data does not give the lengths that were served, so they were taken to be " + data));
        return spread.or(() -> Optional.of(meanLengths(sweep.lengths())));
    }

    /** It does not if the model chose where its replies ended, or if a file of prompts is no longer there. */
    private boolean givesTheMeasuredLengths(ObjectNode saved) {
        var run = new RunOptions();
        Stream.concat(DATA_KEYS.stream(), Stream.of("tokenizer")).forEach(key -> copy(key, saved, run));
        try {
            Workload asked = Workloads.lengths(RunSpec.of(run));
            // A few requests, or the start of a trace, may be unlike the rest by chance.
            return !(asked instanceof SyntheticWorkload)
                    || sweep.lengths().requests() < TELLING_REQUESTS
                    || !differ(sweep.lengths().output(), Workloads.means(asked).output());
        } catch (BadInputException _) {
            return false;
        }
    }

    private static boolean differ(@Nullable Double one, @Nullable Double other) {
        return one != null && other != null && Math.max(one, other) > OTHER_LENGTH * Math.min(one, other);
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
        if (differ(measured.input(), simulated.input()) || differ(measured.output(), simulated.output())) {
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
                ? report.runs(sweep.trials(), curve.axis(), this::planAt, sameRequests)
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
