package dev.kneecap.engine.calibrate;

import dev.kneecap.analysis.BadInputException;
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
import dev.kneecap.sim.calibrate.LogEvidence;
import dev.kneecap.sim.calibrate.Support;
import dev.kneecap.sim.calibrate.SweepEvidence;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Fits the simulator to a sweep, or to a log of requests. */
public final class Calibrate {
    private static final int MAX_POINTS = 200;
    private static final int NAMES_SHOWN = 5;

    private final CalibrateOptions options;
    private final ObjectNode keys;
    private final SimBackend backend;
    private final List<String> notes = new ArrayList<>();

    private Calibrate(CalibrateOptions options) {
        this.options = options;
        keys = RunOptions.parse("--backend", options.backend(), "kind");
        BadInputException.require(
                !keys.has("calibration") && !keys.has("kernels"),
                "--backend: a fit starts from the catalogue, so it takes no calibration or kernels");
        BadInputException.require(keys.has("model"), "--backend: model is required: the one that was measured");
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

    private Calibrated fitLog(String name, List<Timed> log) {
        BadInputException.require(
                options.fitLoads().isEmpty()
                        && options.predictLoads().isEmpty()
                        && Stream.of("profile", "constraints").noneMatch(options.measuredWith()::has),
                "a log is replayed as it is, so --fit, --predict, --profile and --constraint do not apply");
        if (options.measuredWith().has("data")) {
            notes.add("a log has its own lengths and arrivals, so --data was not used");
        }
        return fit(name, new LogEvidence(log, backend.server()), (_, _) -> List.of());
    }

    /** A sweep beside what the catalogue alone predicts of it. */
    public static List<ComparedPoint> unfitted(CalibrateOptions options) {
        var job = new Calibrate(options);
        Sweep sweep = job.sweep();
        SweepEvidence evidence = job.evidence(sweep.curve(), new Protocol(sweep, options));
        return evidence.points().stream()
                .map(point -> new ComparedPoint(
                        point.load(),
                        point.values(),
                        Set.of(),
                        evidence.predictAt(Hypothesis.CATALOGUE, point.load()).values(),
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

    private SweepEvidence evidence(Curve curve, Protocol protocol) {
        var servers = new ConcurrentHashMap<Double, ServerSpec>();
        return new SweepEvidence(
                curve,
                protocol.workload(),
                protocol::planAt,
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
        var protocol = new Protocol(sweep, options);
        notes.addAll(protocol.notes());
        SweepEvidence evidence = evidence(sweep.curve(), protocol);
        return fit(
                sweep.name(),
                evidence,
                (hypothesis, support) -> options.predictLoads().stream()
                        .map(load -> {
                            Evidence.Predicted point = evidence.predictAt(hypothesis, load);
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
            String name, Evidence evidence, BiFunction<Hypothesis, Support, List<ComparedPoint>> predictions) {
        Set<Calibrator.Unstated> unstated = Stream.of(Calibrator.Unstated.values())
                .filter(setting ->
                        !keys.has(setting.key()) && !evidence.axis().name().equals(setting.key()))
                .collect(Collectors.toSet());
        Calibrator.Result result =
                new Calibrator(evidence, backend.server(), unstated).calibrate(chosen(evidence), options.leavesOut());
        Hypothesis found = result.hypothesis();
        ObjectNode settings = DescribedServer.settings(keys)
                .put("gpu", backend.server().placement().gpu().name())
                .put("engine", backend.server().engine().name());

        BiConsumer<Calibrator.Unstated, @Nullable Integer> infer = (setting, value) -> {
            if (value != null) {
                settings.put(setting.key(), value);
                notes.add(setting.key() + "=" + value
                        + " was inferred, as it fits better than the default; state it in --backend if you know it");
            }
        };
        infer.accept(Calibrator.Unstated.MAX_NUM_SEQS, found.maxNumSeqs());
        infer.accept(Calibrator.Unstated.MAX_NUM_BATCHED_TOKENS, found.maxNumBatchedTokens());
        List<ComparedPoint> points = Stream.concat(
                        result.points().stream(), predictions.apply(found, result.support()).stream())
                .sorted(Comparator.comparingDouble(ComparedPoint::load))
                .toList();
        var agreement = new Agreement(name, evidence.axis(), evidence.latencies(), points);
        return new Calibrated(
                new CalibrationFile(
                        backend.model(),
                        settings,
                        found.applyTo(backend.server()),
                        result.support(),
                        agreement.missed()),
                agreement,
                List.copyOf(notes));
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
