package dev.kneecap.reports.html;

import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Metric;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.analysis.curve.OperatingPoint;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.result.Repeats;
import dev.kneecap.analysis.result.Trial;
import dev.kneecap.reports.html.Plot.Dot;
import dev.kneecap.reports.words.Words;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The charts of sweeps that share an axis: figures against load, and loads against time. */
final class LoadCharts {
    /** A middle, a shoulder and a tail: of each, the first that the sweep has. */
    private static final List<List<Statistic>> LINES = List.of(
            List.of(Statistic.P50, Statistic.MEAN, Statistic.TYPICAL),
            List.of(Statistic.P95, Statistic.P90),
            List.of(Statistic.P99));

    private final List<Shown> sweeps;

    LoadCharts(List<Shown> sweeps) {
        this.sweeps = sweeps;
    }

    Stream<Page.Chart> throughputAndLatencies() {
        var plot = plot("Output tokens/s", Words::number);
        for (Shown shown : sweeps) {
            plot.series(
                    shown.name(),
                    shown.look(),
                    0,
                    shown.curve().points().stream()
                            .flatMap(point -> Stream.ofNullable(point.throughput())
                                    .map(tokens -> new Dot(
                                            point.load(),
                                            tokens,
                                            shown.tip(
                                                    point.load(),
                                                    Stream.concat(
                                                            Stream.of(Shown.throughput(point)), Shown.caveats(point))),
                                            !point.caveats().isEmpty(),
                                            null,
                                            false)))
                            .toList());
        }
        if (sweeps.stream()
                .flatMap(shown -> shown.curve().throttled().stream())
                .anyMatch(point -> !point.caveats().isEmpty())) {
            plot.key(new Page.Key("hollow", "s0", false, "not shown to be sustained"));
        }
        return Stream.concat(
                plot.draw(false, null).stream(),
                Stream.of(Metric.values()).flatMap(metric -> percentiles(metric).stream()));
    }

    private Optional<Page.Chart> percentiles(Metric metric) {
        String name = Words.latency(new Latency(metric, Statistic.TYPICAL));
        var plot = plot(name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1), Words::duration);
        for (Shown shown : sweeps) {
            for (int line = 0; line < LINES.size(); line++) {
                Latency latency = LINES.get(line).stream()
                        .map(statistic -> new Latency(metric, statistic))
                        .filter(each -> shown.curve().points().stream()
                                .anyMatch(point -> point.latenciesMs().containsKey(each)))
                        .findFirst()
                        .orElse(null);
                if (latency != null) {
                    plot.series(
                            shown.named(
                                    latency.statistic() == Statistic.TYPICAL
                                            ? ""
                                            : latency.statistic().key()),
                            sweeps.size() == 1 ? line : shown.look(),
                            line,
                            dots(shown, latency));
                }
            }
            shown.findings().slos().stream()
                    .filter(slo -> slo.latency().metric() == metric)
                    .forEach(plot::limit);
        }
        return plot.draw(false, null);
    }

    private static List<Dot> dots(Shown shown, Latency latency) {
        return shown.curve().points().stream()
                .flatMap(point -> Stream.ofNullable(point.latenciesMs().get(latency))
                        .map(ms -> new Dot(
                                point.load(),
                                ms,
                                shown.tip(point.load(), Shown.latency(point, latency)),
                                point.unsupported().contains(latency),
                                null,
                                false)))
                .toList();
    }

    /** Only Kneecap's own sweeps are known to be in the order measured. */
    Stream<Page.Chart> path() {
        var plot = new Plot(Shown.axisTitle(sweeps), "Point, in the order measured", Words::number);
        for (Shown shown :
                sweeps.stream().filter(each -> each.sweep().command() != null).toList()) {
            List<Trial> trials = shown.sweep().trials();
            plot.series(
                    shown.name(),
                    shown.look(),
                    0,
                    IntStream.range(0, trials.size())
                            .mapToObj(i -> {
                                OperatingPoint point = trials.get(i).point();
                                List<String> faults = Stream.concat(missed(shown, point), Shown.caveats(point))
                                        .toList();
                                return new Dot(
                                        i + 1,
                                        point.load(),
                                        shown.tip(
                                                point.load(),
                                                Stream.concat(Stream.of(Shown.throughput(point)), faults.stream())),
                                        !faults.isEmpty(),
                                        null,
                                        false);
                            })
                            .toList());
        }
        plot.key(new Page.Key("", "s0", false, "held"));
        plot.key(new Page.Key("hollow", "s0", false, "missed an SLO, or not shown to be sustained"));
        return plot.draw(true, null).stream();
    }

    private static Stream<String> missed(Shown shown, OperatingPoint point) {
        return shown.findings().slos().stream()
                .filter(slo -> {
                    Latency latency = shown.curve().resolve(slo.latency()).value();
                    return latency != null && point.latenciesMs().getOrDefault(latency, 0.0) > slo.limitMs();
                })
                .map(slo -> "missed " + Words.slo(slo));
    }

    Stream<Page.Chart> server() {
        return Stream.of(
                        gauge("KV cache in use", ServerStats::kvUsage, share -> Words.number(100 * share) + "%"),
                        gauge("Requests waiting in the queue", ServerStats::waiting, Words::number),
                        gauge("Requests in the batch", ServerStats::running, Words::number),
                        single(
                                "Preemptions",
                                trial -> trial.point().preemptions() == null
                                        ? null
                                        : trial.point().preemptions().doubleValue(),
                                Words::number))
                .flatMap(Optional::stream);
    }

    Stream<Page.Chart> failures() {
        boolean any = sweeps.stream()
                .flatMap(shown -> shown.sweep().trials().stream())
                .anyMatch(trial -> Objects.requireNonNullElse(trial.failed(), 0L) > 0);
        return any
                ? single("Requests that failed", Trial::failedShare, share -> Words.number(100 * share) + "%").stream()
                : Stream.empty();
    }

    private Optional<Page.Chart> gauge(
            String title, Function<ServerStats, ServerStats.@Nullable Gauge> gauge, DoubleFunction<String> text) {
        var plot = plot(title, text);
        for (Shown shown : sweeps) {
            for (int line = 0; line < 2; line++) {
                boolean mean = line == 0;
                plot.series(
                        shown.named(mean ? "mean" : "most"),
                        sweeps.size() == 1 ? line : shown.look(),
                        line,
                        dots(shown, text, trial -> {
                            ServerStats.Gauge figures = gauge.apply(trial.server());
                            return figures == null ? null : mean ? figures.mean() : figures.max();
                        }));
            }
        }
        return plot.draw(false, null);
    }

    private Optional<Page.Chart> single(
            String title, Function<Trial, @Nullable Double> figure, DoubleFunction<String> text) {
        var plot = plot(title, text);
        sweeps.forEach(shown -> plot.series(shown.name(), shown.look(), 0, dots(shown, text, figure)));
        return plot.draw(false, null);
    }

    private static List<Dot> dots(Shown shown, DoubleFunction<String> text, Function<Trial, @Nullable Double> figure) {
        return Repeats.byLoad(shown.sweep().trials()).stream()
                .flatMap(repeats -> Stream.ofNullable(Repeats.mean(repeats, figure))
                        .map(value -> Dot.of(
                                repeats.getFirst().load(),
                                value,
                                shown.tip(repeats.getFirst().load(), text.apply(value)))))
                .toList();
    }

    private Plot plot(String title, DoubleFunction<String> text) {
        return new Plot(title, Shown.axisTitle(sweeps), text);
    }
}
