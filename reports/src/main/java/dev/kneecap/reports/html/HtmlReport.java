package dev.kneecap.reports.html;

import com.samskivert.mustache.Escapers;
import com.samskivert.mustache.Mustache;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Latency.Statistic;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.reports.console.Answers;
import dev.kneecap.reports.words.Words;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.StringReader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Results as one HTML file that needs no network.
 *
 * @param findings one for each sweep, in the same order
 * @param facts labelled sentences about the whole job
 * @param warning what must be read with the answer, such as that the run was cut short
 * @param command the command line that made the report, if the sweeps' own do not
 */
public record HtmlReport(
        String title,
        List<Sweep> sweeps,
        List<Findings> findings,
        Map<String, String> facts,
        @Nullable String warning,
        @Nullable String command) {

    /** Rarer percentiles are offered only if they were asked for, since each choice adds to the file. */
    private static final Set<Statistic> ON_OFFER =
            Set.of(Statistic.TYPICAL, Statistic.MEAN, Statistic.P50, Statistic.P95, Statistic.P99);

    public void write(OutputStream out) throws IOException {
        String script = resource("page.js");
        Writer text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
        Mustache.compiler()
                .withLoader(name -> new StringReader(resource(name + ".mustache")))
                .withEscaper(value ->
                        Escapers.HTML.escape(value.lines().map(Words::printable).collect(Collectors.joining("\n"))))
                .compile(resource("page.mustache"))
                .execute(
                        page(),
                        Map.of("style", resource("page.css"), "script", script, "scriptHash", sha256(script)),
                        text);
        text.flush();
    }

    private Page page() {
        List<Shown> all = IntStream.range(0, sweeps.size())
                .mapToObj(i -> new Shown(
                        sweeps.get(i),
                        findings.get(i),
                        i % Plot.MOST_SERIES,
                        sweeps.size() == 1 ? "" : sweeps.get(i).name()))
                .toList();
        List<LoadCharts> byLoad = overlays(all)
                .flatMap(each -> Shown.byAxis(each).stream())
                .map(LoadCharts::new)
                .toList();
        List<Page.Section> sections = Stream.of(
                        new Page.Section(
                                "Throughput and latency against load",
                                byLoad.stream()
                                        .flatMap(each -> Stream.concat(each.throughputAndLatencies(), each.failures()))
                                        .toList()),
                        new Page.Section(
                                "The search's path",
                                byLoad.stream().flatMap(LoadCharts::path).toList()),
                        new Page.Section(
                                "Inside the server",
                                byLoad.stream().flatMap(LoadCharts::server).toList()))
                .filter(section -> !section.charts().isEmpty())
                .toList();
        return new Page(
                title,
                all.stream()
                        .map(shown -> new Page.Labelled(
                                shown.name().isEmpty() ? null : shown.name(), Headline.of(shown.findings())))
                        .toList(),
                warning,
                latencies()
                        .map(latency -> view(
                                latency,
                                all.stream().map(shown -> shown.under(latency)).toList()))
                        .toList(),
                sections,
                Tables.failures(sweeps),
                all.stream().flatMap(shown -> Tables.errors(shown).stream()).toList(),
                Stream.concat(Page.Labelled.allOf(facts).stream(), all.stream().flatMap(HtmlReport::setup))
                        .toList(),
                Stream.concat(sweeps.stream().map(Sweep::command), Stream.of(command))
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList());
    }

    /** Unless the user chose one, the page opens on the latency of the first SLO, so that its line shows. */
    private Latency opening() {
        Findings first = findings.getFirst();
        return first.askedLatency().equals(Latency.DEFAULT)
                        && first.slosOnTheAxis().isEmpty()
                        && !first.slos().isEmpty()
                        && first.curve()
                                        .resolve(first.slos().getFirst().latency())
                                        .value()
                                != null
                ? first.slos().getFirst().latency()
                : first.askedLatency();
    }

    /** The opening one, and then the others that the data has. */
    private Stream<Latency> latencies() {
        if (findings.isEmpty()) {
            return Stream.empty();
        }
        Latency opening = opening();
        Stream<Latency> others = findings.stream()
                .flatMap(each -> each.curve().points().stream()
                        .flatMap(point -> point.latenciesMs().keySet().stream())
                        .filter(latency -> ON_OFFER.contains(latency.statistic())
                                || each.slos().stream()
                                        .anyMatch(slo -> slo.latency().equals(latency))))
                .filter(latency -> !findings.stream()
                        .allMatch(each ->
                                latency.equals(each.curve().resolve(opening).value())))
                .sorted();
        return Stream.concat(Stream.of(opening), others).distinct();
    }

    private static Page.View view(Latency latency, List<Shown> all) {
        List<Latency> shownAs = all.stream()
                .flatMap(shown -> Stream.ofNullable(shown.findings().latency().value()))
                .distinct()
                .toList();
        String name = Words.latency(shownAs.size() == 1 ? shownAs.getFirst() : latency);
        return new Page.View(
                latency.key(),
                name,
                overlays(all)
                        .flatMap(each -> TradeoffCharts.curve(name, each).stream())
                        .toList(),
                overlays(all)
                        .flatMap(each -> Shown.byAxis(each).stream())
                        .flatMap(each -> TradeoffCharts.prices(name, each).stream())
                        .toList(),
                all.stream()
                        .map(shown -> new Page.Found(
                                (shown.name().isEmpty() ? "Findings" : shown.name()) + " ("
                                        + Words.origin(shown.curve()) + ")",
                                Page.Labelled.allOf(Answers.of(shown.findings())),
                                Tables.points(shown)))
                        .toList());
    }

    private static Stream<List<Shown>> overlays(List<Shown> all) {
        return all.stream().gather(Gatherers.windowFixed(Plot.MOST_SERIES));
    }

    private static Stream<Page.Labelled> setup(Shown shown) {
        String lengths = shown.sweep().lengths().describe();
        String text = Stream.concat(
                        Stream.of(
                                        shown.sweep().setup().server(),
                                        shown.sweep().setup().workload())
                                .flatMap(settings -> settings.entrySet().stream())
                                .map(setting -> setting.getKey() + ": "
                                        + setting.getValue().replace(",", ", ")),
                        lengths.isEmpty() ? Stream.empty() : Stream.of("mean tokens: " + lengths))
                .collect(Collectors.joining("; "));
        return text.isEmpty()
                ? Stream.empty()
                : Stream.of(new Page.Labelled(shown.name().isEmpty() ? "Setup" : shown.name(), text));
    }

    /** Line ends are those that a browser sees, whatever the checkout did to them, so that the script's hash holds. */
    private static String resource(String name) throws IOException {
        try (InputStream in = HtmlReport.class.getResourceAsStream(name)) {
            return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n");
        }
    }

    /** The page's policy lets this one script run, and no other. */
    private static String sha256(String script) {
        try {
            return Base64.getEncoder()
                    .encodeToString(
                            MessageDigest.getInstance("SHA-256").digest(script.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
