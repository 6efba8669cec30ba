package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.plan.Planned;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.plan.Plan;
import dev.kneecap.engine.plan.PlanOptions;
import dev.kneecap.engine.plan.PlanSpec;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.findings.PlanJson;
import dev.kneecap.formats.out.ShellText;
import dev.kneecap.reports.chart.PlanChart;
import dev.kneecap.reports.console.PlanText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "plan",
        description = "Finds how many replicas, or which deployment, serves a demand within SLOs.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  kneecap plan benchmarks.json --slo ttft_p95=500ms --demand 10x",
            "  kneecap plan --backend kind=sim,model=qwen3-32b,dtype=fp8 --demand 40 \\",
            "      --data prompt_tokens=1000,prompt_tokens_stdev=300,output_tokens=250 \\",
            "      --slo ttft_p95=1s --slo tpot_p95=40ms --price h100=2.50,h200=3.20"
        })
final class PlanCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "REPORT",
            description =
                    "A run of your server, to fit the simulator to. It supplies --data and --slo and, if simulated, --backend.")
    private @Nullable Path report;

    @Option(
            names = "--backend",
            paramLabel = "kind=sim,...",
            description = "A model or a calibration, and settings; with a report, what you know of its server.")
    private String backend = "kind=sim";

    @Mixin
    private WorkloadOptions workload = new WorkloadOptions();

    @Option(
            names = "--demand",
            required = true,
            paramLabel = "RATE",
            description = "The requests a second to serve; or, as in 10x, a multiple of what one replica holds.")
    private String demand = "";

    @Option(names = "--slo", paramLabel = "NAME=LIMIT", description = "A promise, such as ttft_p95=1s. Repeatable.")
    private List<String> slos = new ArrayList<>();

    @Option(
            names = "--price",
            split = ",",
            paramLabel = "GPU=PRICE",
            description =
                    "Search these GPUs, at what one costs an hour. Without it, replicas of the server as it is are counted.")
    private Map<String, Double> prices = new LinkedHashMap<>();

    @Option(
            names = "--headroom",
            paramLabel = "SHARE",
            description = "The SLOs must hold at this much above the demand (default: ${DEFAULT-VALUE}).")
    private double headroom = PlanOptions.DEFAULT_HEADROOM;

    @Option(
            names = "--latency",
            paramLabel = "NAME",
            description = "The frontier's latency (default: that of the first SLO).")
    private @Nullable String latency;

    @Option(
            names = "--tp",
            split = ",",
            paramLabel = "N",
            description = "Tensor parallelism to try (with --price: 1 to 8).")
    private List<Integer> tp = new ArrayList<>();

    @Option(
            names = "--max-num-seqs",
            split = ",",
            paramLabel = "N",
            description = "Batch caps to try (with --price and no calibration: 16 to 1024).")
    private List<Integer> maxNumSeqs = new ArrayList<>();

    @Option(
            names = "--max-num-batched-tokens",
            split = ",",
            paramLabel = "N",
            description = "Token budgets to try (likewise: 512 to 16384).")
    private List<Integer> maxNumBatchedTokens = new ArrayList<>();

    @Option(names = "--json", description = "Print one JSON document instead of the summary.")
    private boolean json;

    @Option(names = "--output", paramLabel = "PATH", description = "Also write a .json or a .png file. Repeatable.")
    private List<String> outputs = new ArrayList<>();

    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    private Kneecap program;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Override
    public Integer call() {
        String weighed = latency;
        RunOptions requests = workload.toOptions();
        var files = new OutputFiles(
                outputs.stream().map(OutputSpec::parse).toList(),
                Stream.concat(Stream.ofNullable(report), WorkloadOptions.filesNamed(backend, requests).stream())
                        .toList(),
                "plan",
                Set.of(OutputSpec.Kind.JSON, OutputSpec.Kind.PLOT));
        PlanSpec spec = PlanSpec.of(new PlanOptions(
                report,
                backend,
                requests,
                demand,
                headroom,
                slos.stream()
                        .map(slo -> BadInputException.at("--slo", () -> Slo.parse(slo)))
                        .toList(),
                weighed == null ? null : BadInputException.at("--latency", () -> Latency.parse(weighed)),
                prices,
                tp,
                maxNumSeqs,
                maxNumBatchedTokens));
        if (spec.candidates().size() > 1) {
            command.commandLine()
                    .getErr()
                    .println("Searching " + spec.candidates().size() + " candidates...");
        }
        Planned plan = Plan.execute(spec, program.runner());
        ObjectNode document = PlanJson.document(plan);
        return Results.deliver(
                command,
                json ? document.toPrettyString() + "\n" : PlanText.render(plan, workload.data(), ShellText::quoted),
                files,
                kind -> kind == OutputSpec.Kind.PLOT
                        ? out -> PlanChart.writePng(plan, out)
                        : OutputFiles.json(document));
    }
}
