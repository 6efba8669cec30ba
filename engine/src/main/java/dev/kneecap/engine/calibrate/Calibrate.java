package dev.kneecap.engine.calibrate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Timed;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.spec.CalibrationFile;
import dev.kneecap.engine.spec.DescribedServer;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.timings.TimingLog;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibrator;
import dev.kneecap.sim.calibrate.Evidence;
import dev.kneecap.sim.calibrate.Hypothesis;
import dev.kneecap.sim.calibrate.Limit;
import dev.kneecap.sim.calibrate.LogEvidence;
import dev.kneecap.sim.calibrate.Support;
import dev.kneecap.sim.calibrate.SweepEvidence;
import dev.kneecap.sim.calibrate.Unstated;
import dev.kneecap.sim.catalogue.ModelConfig;
import dev.kneecap.sim.cost.Placement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Fits the simulator to a sweep, or to a log of requests. */
public final class Calibrate {
    private static final int MAX_POINTS = 200;
    private static final int NAMES_SHOWN = 5;
    private static final String UNNAMED = "unnamed";

    private final CalibrateOptions options;
    private final ObjectNode keys;
    private final SimBackend backend;
    private final List<String> notes = new ArrayList<>();

    /** What the measurements say of themselves. */
    private record Subject(String name, String model) {}

    private Calibrate(CalibrateOptions options) {
        this.options = options;
        keys = RunOptions.parse("--backend", options.backend(), "kind");
        BadInputException.require(
                !keys.has("calibration") && !keys.has("kernels"),
                "--backend: a fit starts from the catalogue, so it takes no calibration or kernels");
        BadInputException.require(
                keys.has("model") || DescribedServer.HARDWARE_KEYS.stream().noneMatch(keys::has),
                "--backend: name the model too, or leave out " + String.join(", ", DescribedServer.HARDWARE_KEYS));
        backend = SimBackend.of(keys);
    }

    /** Throws {@link BadInputException} if the file or the options cannot be used */
    public static Calibrated execute(CalibrateOptions options) {
        var job = new Calibrate(options);
        Path file = options.source().files().getFirst();
        Optional<List<Timed>> log = options.source().files().size() == 1 ? TimingLog.read(file) : Optional.empty();
        return log.map(timings -> job.fitLog(String.valueOf(file.getFileName()), timings))
                .orElseGet(job::fitSweep);
    }

    /** Reads what the report of a run says of itself, which takes no fit. */
    public static Reported reported(Path report) {
        BadInputException.require(Files.exists(report), report + ": no such file");
        SavedRun saved = SavedRun.read(report);
        BadInputException.require(
                saved.options().has("data"),
                report
                        + ": not the report of a run, or cut off; give a calibration as --backend calibration=FILE, and make one of other measurements with 'kneecap calibrate'");
        var options = CalibrateOptions.of(report, "kind=sim");
        Sweep sweep = new Calibrate(options).sweep();
        return new Reported(
                new Protocol(sweep, saved, options).workload(),
                sweep,
                saved.simulatedBackend().orElse(null));
    }

    private Calibrated fitLog(String name, List<Timed> log) {
        BadInputException.require(
                options.fitLoads().isEmpty()
                        && options.predictLoads().isEmpty()
                        && Stream.of("profile", "constraints").noneMatch(options.measuredWith()::has),
                "a log is replayed as it is, so --fit, --predict, --profile and --constraint do not apply");
        if (options.measuredWith().has("data")) {
            notes.add("a log has its own lengths and arrivals, so --data was not used");
        }
        var evidence = new LogEvidence(log, backend.server());
        return fit(new Subject(name, UNNAMED), evidence, (_, _) -> List.of());
    }

    /** A sweep beside what the catalogue alone predicts of it. */
    public static List<ComparedPoint> unfitted(CalibrateOptions options) {
        var job = new Calibrate(options);
        Sweep sweep = job.sweep();
        var protocol = job.protocol(sweep);
        SweepEvidence evidence = job.evidence(sweep.curve(), protocol);
        return evidence.points().stream()
                .map(point -> new ComparedPoint(
                        point.load(),
                        point.values(),
                        Set.of(),
                        evidence.predictAt(Hypothesis.CATALOGUE, point.load(), protocol.planAt(point.load()))
                                .values(),
                        Map.of(),
                        List.of()))
                .toList();
    }

    private Sweep sweep() {
        Results results = options.source().results();
        notes.addAll(results.notes());
        List<Sweep> curves = results.sweeps();
        BadInputException.require(
                curves.size() == 1,
                "a calibration is of one sweep, and there are " + curves.size() + "; pick one with --sweep: "
                        + curves.stream().limit(NAMES_SHOWN).map(Sweep::name).collect(Collectors.joining(", "))
                        + (curves.size() > NAMES_SHOWN ? ", ..." : ""));
        Sweep sweep = curves.getFirst();
        BadInputException.require(
                sweep.curve().points().size() <= MAX_POINTS,
                "a sweep to fit may have at most " + MAX_POINTS + " points");
        return sweep;
    }

    private Protocol protocol(Sweep sweep) {
        return new Protocol(sweep, SavedRun.read(options.source().files().getFirst()), options);
    }

    private SweepEvidence evidence(Curve curve, Protocol protocol) {
        var servers = new ConcurrentHashMap<Double, ServerSpec>();
        return new SweepEvidence(
                curve,
                protocol.runs(),
                protocol.workload(),
                load -> curve.axis().isServerSetting()
                        ? servers.computeIfAbsent(
                                load,
                                _ -> SimBackend.of(
                                                keys.deepCopy().put(curve.axis().name(), load))
                                        .server())
                        : backend.server());
    }

    private Calibrated fitSweep() {
        Sweep sweep = sweep();
        var protocol = protocol(sweep);
        notes.addAll(protocol.notes());
        SweepEvidence evidence = evidence(sweep.curve(), protocol);
        return fit(
                new Subject(sweep.name(), sweep.setup().server().getOrDefault("model", UNNAMED)),
                evidence,
                (hypothesis, support) -> options.predictLoads().stream()
                        .map(load -> {
                            Evidence.Predicted point = evidence.predictAt(hypothesis, load, protocol.planAt(load));
                            return new ComparedPoint(
                                    load,
                                    Map.of(),
                                    Set.of(),
                                    point.values(),
                                    Map.of(),
                                    support.doubts(point.conditions()));
                        })
                        .toList());
    }

    private Calibrated fit(
            Subject subject, Evidence evidence, BiFunction<Hypothesis, Support, List<ComparedPoint>> predictions) {
        Unstated unstated = unstated(evidence.axis());
        Calibrator.Result result =
                new Calibrator(evidence, backend.server(), unstated).calibrate(chosen(evidence), options.leavesOut());
        Hypothesis found = result.hypothesis();
        if (evidence.movesInConvoys(chosen(evidence))) {
            notes.add("replies of one length in a closed loop start and end together, so their TTFT is a poor guide to"
                    + " real traffic's; measure with varied lengths");
        }
        unstated.limits().stream()
                .sorted()
                .forEach(limit -> noteOn(limit, result).ifPresent(notes::add));
        List<ComparedPoint> points = Stream.concat(
                        result.points().stream(), predictions.apply(found, result.support()).stream())
                .sorted(Comparator.comparingDouble(ComparedPoint::load))
                .toList();
        var agreement = new Agreement(subject.name(), evidence.axis(), evidence.latencies(), points);
        Placement placement = backend.server().placement();
        ObjectNode settings = DescribedServer.settings(keys)
                .put("gpu", placement.gpu().name())
                .put("engine", backend.server().engine().name());
        found.limits().forEach((limit, value) -> settings.put(limit.key(), value));
        ModelConfig model = unstated.hardware()
                ? new ModelConfig(subject.model(), backend.model().json())
                : backend.model();
        return new Calibrated(
                CalibrationFile.of(model, settings, unstated.hardware(), result, agreement.missed()),
                agreement,
                List.copyOf(notes));
    }

    private Unstated unstated(Axis axis) {
        Predicate<String> isUnstated = key -> !keys.has(key) && !axis.name().equals(key);
        boolean chunked = backend.server().batching().chunkedPrefill();
        return new Unstated(
                !keys.has("model"),
                isUnstated.test("kv_blocks"),
                Stream.of(Limit.values())
                        .filter(limit -> isUnstated.test(limit.key()) && (chunked || limit == Limit.MAX_NUM_SEQS))
                        .collect(Collectors.toSet()));
    }

    /** A limit that was inferred, or a batch cap that may be lower than it was taken to be. */
    private Optional<String> noteOn(Limit limit, Calibrator.Result result) {
        int taken = limit.of(result.hypothesis().applyTo(backend.server()));
        IntSummaryStatistics range = Stream.concat(
                        Stream.of(taken),
                        result.rivals().stream()
                                .flatMap(rival ->
                                        Stream.ofNullable(rival.limits().get(limit))))
                .collect(Collectors.summarizingInt(Integer::intValue));
        String advice = "; state it in --backend if you know it";
        if (limit == Limit.MAX_NUM_BATCHED_TOKENS && result.budgetInDoubt()) {
            return Optional.of(limit.key() + " is unknown: " + taken + " fits best and is used, but plans allow for "
                    + range.getMin() + " to " + range.getMax() + advice);
        }
        if (result.hypothesis().limits().containsKey(limit)) {
            return Optional.of(limit.key() + "=" + taken + " was inferred, as the data rules out the default"
                    + (range.getCount() > 1 ? ", and allows " + range.getMin() + " to " + range.getMax() : "")
                    + advice);
        }
        return limit == Limit.MAX_NUM_SEQS && range.getMin() < taken
                ? Optional.of(
                        "no point kept the batch full, so max_num_seqs may be as low as " + range.getMin() + advice)
                : Optional.empty();
    }

    private List<Integer> chosen(Evidence evidence) {
        List<Double> loads =
                evidence.points().stream().map(Evidence.Observed::load).toList();
        options.fitLoads()
                .forEach(load -> BadInputException.require(
                        loads.contains(load), "--fit: the sweep has no point at " + load + "; it has " + loads));
        return IntStream.range(0, loads.size())
                .filter(point ->
                        options.fitLoads().isEmpty() || options.fitLoads().contains(loads.get(point)))
                .boxed()
                .toList();
    }
}
