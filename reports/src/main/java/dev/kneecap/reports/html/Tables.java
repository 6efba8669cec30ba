package dev.kneecap.reports.html;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.curve.Segment;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.reports.words.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The report's tables. */
final class Tables {
    private static final int MOST_ERRORS = 20;

    private Tables() {}

    static Page.Table points(Shown shown) {
        Findings findings = shown.findings();
        return new Page.Table(
                shown.name(),
                List.of(
                        shown.curve().axis().name(),
                        "tokens/s",
                        Words.latency(findings.shownLatency()),
                        "price per token/s",
                        "verdict"),
                findings.points().stream()
                        .map(judged -> row(judged, findings.shownLatency()))
                        .toList());
    }

    private static List<String> row(JudgedPoint judged, Latency latency) {
        OperatingPoint point = judged.point();
        Double tokens = point.throughput();
        Double ms = judged.latencyMs();
        Segment step = judged.step();
        Stream<String> doubts = Stream.concat(
                Shown.caveats(point),
                point.unsupported().contains(latency)
                        ? Stream.of("too few requests for this percentile")
                        : Stream.empty());
        return List.of(
                Words.number(point.load()),
                tokens == null ? "" : Words.number(tokens),
                ms == null ? "" : Words.duration(ms),
                step == null ? "" : price(step),
                Stream.concat(Stream.of(Words.verdict(judged)), doubts)
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining("; ")));
    }

    private static String price(Segment step) {
        if (Double.isFinite(step.price())) {
            return step.isFree() ? "free" : Words.duration(1000 * step.price());
        }
        return Double.isNaN(step.price()) ? "" : "bought nothing";
    }

    static String failures(List<Sweep> sweeps) {
        List<Trial> counted = sweeps.stream()
                .flatMap(sweep -> sweep.trials().stream())
                .filter(trial -> trial.failed() != null)
                .toList();
        long failed = counted.stream()
                .mapToLong(trial -> Objects.requireNonNull(trial.failed()))
                .sum();
        long ended = failed + counted.stream().mapToLong(Trial::succeeded).sum();
        return ended == 0
                ? "These results do not count failures."
                : String.format(Locale.ROOT, "%,d of the %,d requests counted here failed.", failed, ended);
    }

    /** Empty if no error has a message. */
    static Optional<Page.Table> errors(Shown shown) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        shown.sweep()
                .trials()
                .forEach(trial ->
                        trial.errors().forEach((message, count) -> counts.merge(message, count, Integer::sum)));
        List<List<String>> rows = counts.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
                .limit(MOST_ERRORS)
                .map(error -> List.of(String.valueOf(error.getValue()), error.getKey()))
                .toList();
        return rows.isEmpty()
                ? Optional.empty()
                : Optional.of(new Page.Table(shown.name(), List.of("times", "error"), rows));
    }
}
