package dev.kneecap.cli;

import dev.kneecap.engine.analyze.Analysis;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.out.ShellText;
import dev.kneecap.reports.console.ConsoleSummary;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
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
            "  kneecap analyze vllm-results/ --axis max_num_seqs --load-from 'seqs{}.json'",
            "  kneecap analyze mine.csv --axis rate --column load=qps --json"
        })
final class AnalyzeCommand implements Callable<Integer> {
    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description =
                    "Files or folders of results: from Kneecap, GuideLLM, Benchmark Runner, vLLM, SGLang, AIPerf, "
                            + "inference-perf, llama.cpp or nanoserve, or a table with the column load and any of "
                            + "output_tokens_per_s, ttft_ms, tpot_ms and e2e_ms.")
    private List<Path> files = new ArrayList<>();

    @Mixin
    private FindingOptions finding = new FindingOptions();

    @Mixin
    private SourceOptions source = new SourceOptions();

    @Option(names = "--json", description = "Print one JSON document instead of the summary.")
    private boolean json;

    @Option(
            names = "--output",
            paramLabel = "PATH",
            description =
                    "Also write a .json, .yaml, .csv, .png or .html file, or kind=json|yaml|csv|plot|html,path=PATH. Repeatable.")
    private List<String> outputs = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Override
    public Integer call() {
        var outputFiles = new OutputFiles(
                outputs.stream().map(OutputSpec::parse).toList(), files, "findings", Set.of(OutputSpec.Kind.values()));
        Analysis analysis = Analysis.of(source.of(files), finding.latency(), finding.slos());
        String command = spec.commandLine().getParseResult().originalArgs().stream()
                .map(ShellText::quoted)
                .collect(Collectors.joining(" ", "kneecap ", ""));
        String text = json ? analysis.toJson().toPrettyString() + "\n" : ConsoleSummary.render(analysis.findings());
        int status = Results.deliver(spec, text, outputFiles, kind -> analysis.content(kind, command));
        SourceOptions.printNotes(analysis.results(), spec.commandLine().getErr());
        return status;
    }
}
