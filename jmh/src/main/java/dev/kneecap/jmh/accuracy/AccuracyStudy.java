package dev.kneecap.jmh.accuracy;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Origin;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Errors;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.analysis.fit.Timed;
import dev.kneecap.engine.analyze.CurveSource;
import dev.kneecap.engine.calibrate.Calibrate;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.formats.timings.TimingLog;
import dev.kneecap.reports.words.Words;
import dev.kneecap.sim.batch.ServerSpec;
import dev.kneecap.sim.calibrate.Calibrator;
import dev.kneecap.sim.calibrate.Hypothesis;
import dev.kneecap.sim.calibrate.LogEvidence;
import dev.kneecap.sim.calibrate.Unstated;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints the tables of {@code docs/accuracy.md}. */
public final class AccuracyStudy {
    private static final int WORST_SHOWN = 3;
    private static final List<Figure> FIGURES = List.of(Figure.THROUGHPUT, Figure.TPOT, Figure.TTFT);

    private AccuracyStudy() {}

    /** A point that the prediction did not see. */
    record Trial(FieldSweep sweep, Curve curve, ComparedPoint point) {
        /** A throughput that was derived from the latencies would only count them again. */
        OptionalDouble error(Figure figure) {
            return figure == Figure.THROUGHPUT && curve.throughputOrigin() == Origin.DERIVED
                    ? OptionalDouble.empty()
                    : point.error(figure);
        }
    }

    /** A sweep has a saturation point only if it reaches a plateau. */
    record Scored(
            FieldSweep sweep,
            List<Trial> calibrated,
            List<Trial> fromCatalogue,
            Optional<SaturationTrial> saturation) {}

    /** Takes a table of sweeps, a pattern for their names, and optionally a log of requests and its server. */
    public static void main(String[] args) {
        List<Scored> scores = score(Path.of(args[0]), Pattern.compile(args[1]).asPredicate());
        System.out.println("From three points\n\n" + bySource(scores, Scored::calibrated));
        System.out.println(worst(
                scores.stream().flatMap(each -> each.calibrated().stream()).toList()));
        System.out.println(SaturationTrial.table(
                scores.stream().flatMap(each -> each.saturation().stream()).toList()));
        System.out.println("From the catalogue\n\n"
                + bySource(
                        scores.stream()
                                .filter(each -> each.sweep().catalogued())
                                .toList(),
                        Scored::fromCatalogue));
        if (args.length > 2) {
            System.out.println("A log, from its first third\n\n| Mean | Error |\n|---|---|");
            replay(Path.of(args[2]), args[3])
                    .forEach((figure, error) ->
                            System.out.printf(Locale.ROOT, "| %s | %+.1f%% |%n", figure, 100 * error));
        }
    }

    static List<Scored> score(Path table, Predicate<String> names) {
        Map<String, Curve> curves =
                CurveSource.of(table).read().stream().collect(Collectors.toMap(Curve::name, curve -> curve));
        return FieldSweep.readAll(table).parallelStream()
                .filter(sweep -> names.test(sweep.name()))
                .map(sweep -> score(table, sweep, Objects.requireNonNull(curves.get(sweep.name()))))
                .toList();
    }

    private static Scored score(Path table, FieldSweep sweep, Curve curve) {
        List<Double> loads =
                curve.throttled().stream().map(OperatingPoint::load).toList();
        List<Double> seen = List.of(loads.getFirst(), loads.get(loads.size() / 2), loads.getLast());
        List<ComparedPoint> points =
                Calibrate.execute(sweep.options(table, seen)).agreement().points();
        List<ComparedPoint> unfitted =
                sweep.catalogued() ? Calibrate.unfitted(sweep.options(table, List.of())) : List.of();
        return new Scored(
                sweep,
                points.stream()
                        .filter(point -> !seen.contains(point.load()))
                        .map(point -> new Trial(sweep, curve, point))
                        .toList(),
                unfitted.stream().map(point -> new Trial(sweep, curve, point)).toList(),
                SaturationTrial.of(curve, points));
    }

    /** The errors in the whole log's means, from a fit that was given only its first third. */
    static Map<Figure, Double> replay(Path file, String backend) {
        List<Timed> log = TimingLog.read(file).orElseThrow();
        ServerSpec server = SimBackend.parse(backend).server();
        var third = new LogEvidence(log.subList(0, log.size() / 3), server);
        Hypothesis fitted = new Calibrator(third, server, Unstated.NOTHING)
                .fit(IntStream.range(0, third.points().size()).boxed().toList());
        Map<Figure, Double> errors = LogEvidence.means(new LogEvidence(log, server).timings(fitted));
        Map<Figure, Double> measured = LogEvidence.means(log);
        errors.replaceAll((figure, predicted) -> predicted / measured.getOrDefault(figure, Double.NaN) - 1);
        return errors;
    }

    static Optional<Errors> errors(List<Scored> scores, Function<Scored, List<Trial>> trials, Figure figure) {
        return Errors.of(scores.stream()
                .flatMap(each -> trials.apply(each).stream())
                .flatMapToDouble(trial -> trial.error(figure).stream()));
    }

    private static String bySource(List<Scored> scores, Function<Scored, List<Trial>> trials) {
        Map<String, List<Scored>> groups = scores.stream()
                .collect(Collectors.groupingBy(
                        each -> each.sweep().source()
                                + (each.sweep().backend().contains("trtllm") ? ", TensorRT-LLM" : ""),
                        TreeMap::new,
                        Collectors.toList()));
        return "| Source | Sweeps | Points | Throughput | TPOT | TTFT |\n|---|---|---|---|---|---|\n"
                + Stream.concat(groups.entrySet().stream(), Stream.of(Map.entry("**All**", scores)))
                        .map(group -> "| %s | %d | %d | %s |%n"
                                .formatted(
                                        group.getKey(),
                                        group.getValue().size(),
                                        group.getValue().stream()
                                                .mapToInt(each ->
                                                        trials.apply(each).size())
                                                .sum(),
                                        FIGURES.stream()
                                                .map(figure -> cell(errors(group.getValue(), trials, figure)))
                                                .collect(Collectors.joining(" | "))))
                        .collect(Collectors.joining());
    }

    private static String worst(List<Trial> trials) {
        var text = new StringBuilder("| Figure | Sweep | Load | Measured | Predicted |\n|---|---|---|---|---|\n");
        for (Figure figure : FIGURES) {
            trials.stream()
                    .filter(trial -> trial.error(figure).isPresent())
                    .sorted(Comparator.comparingDouble(
                            trial -> -Math.abs(Math.log1p(trial.error(figure).orElseThrow()))))
                    .limit(WORST_SHOWN)
                    .forEach(trial -> text.append("| %s | %s | %s | %s | %s |%n"
                            .formatted(
                                    figure.key(),
                                    trial.sweep().name(),
                                    Words.number(trial.point().load()),
                                    Words.number(trial.point().measured().getOrDefault(figure, Double.NaN)),
                                    Words.number(trial.point().predicted().getOrDefault(figure, Double.NaN)))));
        }
        return text.toString();
    }

    static String cell(Optional<Errors> errors) {
        return errors.map(each -> String.format(
                        Locale.ROOT, "%.1f / %.0f / %.0f", 100 * each.median(), 100 * each.p90(), 100 * each.worst()))
                .orElse("");
    }
}
