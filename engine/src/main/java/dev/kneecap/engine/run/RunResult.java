package dev.kneecap.engine.run;

import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.analysis.search.auto.AutoResult;
import dev.kneecap.formats.run.RunReport;
import dev.kneecap.reports.console.ConsoleSummary;
import dev.kneecap.reports.console.RunSummary;
import dev.kneecap.reports.words.Words;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * What a run measured and concluded.
 *
 * @param subject what was measured, in a few words
 * @param files those that were written
 */
public record RunResult(String subject, RunReport report, List<Path> files) {
    /** The first curve's findings; most runs have just one. */
    public Optional<Findings> findings() {
        return report.findings().stream().findFirst();
    }

    /** The text that the command prints. */
    public String summary() {
        List<Sweep> sweeps = report.sweeps();
        var lines = new LinkedHashMap<String, String>();
        // A queue's job is one token, which is no length to speak of.
        sweeps.stream()
                .map(Sweep::lengths)
                .filter(lengths -> Objects.requireNonNullElse(lengths.input(), 0.0) > 1)
                .findFirst()
                .ifPresent(lengths -> lines.put("Tokens a request", lengths.describe() + ", on average."));
        lines.putAll(RunSummary.of(report.measurements(), report.conclusion(), report.halt()));
        boolean capacityAlone = report.conclusion() instanceof AutoResult auto
                && !auto.settings().findsKnees();
        return Words.printable(subject) + "\n" + ConsoleSummary.labelled(lines) + "\n"
                + findings()
                        .filter(_ -> capacityAlone)
                        .map(found -> ConsoleSummary.renderCapacity(
                                found, sweeps.getFirst().trials()))
                        .orElseGet(() -> ConsoleSummary.render(report.findings()));
    }
}
