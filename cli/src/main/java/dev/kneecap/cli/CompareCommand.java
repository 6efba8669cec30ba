package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.compare.Comparison;
import dev.kneecap.analysis.kernel.KernelComparison;
import dev.kneecap.analysis.result.Results;
import dev.kneecap.analysis.result.Sweep;
import dev.kneecap.formats.findings.ComparisonJson;
import dev.kneecap.formats.kernel.JmhFile;
import dev.kneecap.formats.kernel.KernelJson;
import dev.kneecap.reports.console.ComparisonSummary;
import dev.kneecap.reports.console.KernelTables;
import dev.kneecap.reports.words.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kneecap compare}. */
@Command(
        name = "compare",
        description =
                "Says what changed, beyond noise, between two results: any that 'analyze' reads, or two of 'kneecap kernels'.",
        footerHeading = "%nExample:%n",
        footer = "  kneecap compare main.json branch.json --fail-if-worse 5%%",
        mixinStandardHelpOptions = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompareCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "BEFORE", description = "The earlier result: a file, or a folder.")
    private Path before;

    @Parameters(index = "1", paramLabel = "AFTER", description = "The later result.")
    private Path after;

    @Option(
            names = "--fail-if-worse",
            paramLabel = "PERCENT",
            description = "Exit with 1 unless every figure is shown to be no more than this much worse, as in 5%%.")
    private @Nullable String gate;

    @Mixin
    private FindingOptions finding = new FindingOptions();

    @Mixin
    private SourceOptions source = new SourceOptions();

    @Option(names = "--json", description = "Print one JSON document instead of the tables.")
    private boolean json;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() {
        Double limit = gate == null ? null : share(gate);
        List<String> failures =
                JmhFile.recognises(before) || JmhFile.recognises(after) ? kernels(limit) : serving(limit);
        spec.commandLine().getOut().flush();
        failures.forEach(failure -> spec.commandLine().getErr().println("kneecap: " + Words.printable(failure)));
        if (limit != null && failures.isEmpty()) {
            spec.commandLine()
                    .getErr()
                    .println("The gate held: nothing that it judges is worse by more than " + gate + ".");
        }
        return failures.isEmpty() ? 0 : Kneecap.FAILED;
    }

    /** Prints the comparison, and returns why the gate did not hold. */
    private List<String> kernels(@Nullable Double limit) {
        BadInputException.require(
                JmhFile.recognises(before) == JmhFile.recognises(after)
                        || !Files.exists(before)
                        || !Files.exists(after),
                (JmhFile.recognises(before) ? after : before)
                        + ": not the JMH JSON that 'kneecap kernels' writes, as the other file is; compare two of a kind");
        KernelComparison comparison = KernelComparison.of(JmhFile.read(before), JmhFile.read(after));
        print(
                json
                        ? KernelJson.comparison(comparison, limit).toPrettyString() + "\n"
                        : KernelTables.comparison(comparison, before.toString(), after.toString()));
        return limit == null ? List.of() : comparison.failures(limit);
    }

    private List<String> serving(@Nullable Double limit) {
        Comparison comparison = Comparison.of(sweeps(before), sweeps(after), finding.latency(), finding.slos());
        print(
                json
                        ? ComparisonJson.of(comparison, limit).toPrettyString() + "\n"
                        : ComparisonSummary.render(comparison));
        return limit == null ? List.of() : ComparisonSummary.failures(comparison, limit);
    }

    private List<Sweep> sweeps(Path path) {
        Results results = source.of(List.of(path)).results();
        SourceOptions.printNotes(results, spec.commandLine().getErr());
        return results.sweeps();
    }

    private void print(String text) {
        spec.commandLine().getOut().print(text);
    }

    /** The sign is required, since 0.05 could mean either. */
    private static double share(String percent) {
        BadInputException.require(
                percent.matches("\\d{1,6}(\\.\\d+)?%"),
                "--fail-if-worse takes a percentage such as 5%, not '" + percent + "'");
        return Double.parseDouble(percent.replace("%", "")) / 100;
    }
}
