package dev.kneecap.cli;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.engine.analyze.CurveSource;
import dev.kneecap.engine.analyze.FindingFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.findings.FindingsJson;
import dev.kneecap.reports.console.ConsoleSummary;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "analyze",
        description = "Finds the knees and the capacity in results that were measured earlier.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  kneecap analyze sweep.csv --slo ttft=2s --slo tpot=50ms",
            "  kneecap analyze benchmarks.json --latency e2e_p95 --output curve.png",
            "  kneecap analyze mine.csv --axis rate --column load=qps --json"
        })
final class AnalyzeCommand implements Callable<Integer> {
    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "A Kneecap report, or a table with the column load and any of output_tokens_per_s, "
                    + "ttft_ms, tpot_ms and e2e_ms. A column named sweep splits it into curves.")
    private List<Path> files = new ArrayList<>();

    @Mixin
    private FindingOptions finding = new FindingOptions();

    @Option(names = "--sweep", paramLabel = "NAME", description = "Keep only this sweep. Repeatable.")
    private List<String> sweeps = new ArrayList<>();

    @Option(
            names = "--axis",
            paramLabel = "NAME",
            description =
                    "What load means in a table with no axis column: rate, concurrency, burst, or a server setting.")
    private @Nullable String axis;

    @Option(
            names = "--column",
            paramLabel = "ROLE=HEADER",
            description = "Read one of our columns from another header, as in load=qps. Repeatable.")
    private Map<String, String> headerByRole = new LinkedHashMap<>();

    @Option(names = "--json", description = "Print one JSON document instead of the summary.")
    private boolean json;

    @Option(
            names = "--output",
            paramLabel = "PATH",
            description =
                    "Also write a .json, .yaml, .csv or .png file, or kind=json|yaml|csv|plot,path=PATH. Repeatable.")
    private List<String> outputs = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Override
    public Integer call() {
        FindingFiles outputFiles =
                new FindingFiles(outputs.stream().map(OutputSpec::parse).toList(), files);
        CurveSource source = new CurveSource(files, headerByRole, axis == null ? null : new Axis(axis), sweeps);
        List<Findings> findings = source.analyze(finding.latency(), finding.slos());
        PrintWriter out = spec.commandLine().getOut();
        out.print(json ? FindingsJson.document(findings).toPrettyString() + "\n" : ConsoleSummary.render(findings));
        out.flush();

        PrintWriter err = spec.commandLine().getErr();
        List<String> failures = outputFiles.write(findings, path -> err.println("Wrote " + path));
        failures.forEach(failure -> err.println("kneecap: " + failure));
        return failures.isEmpty() ? 0 : Kneecap.FAILED;
    }
}
