package dev.kneecap.cli;

import dev.kneecap.engine.calibrate.Calibrate;
import dev.kneecap.engine.calibrate.CalibrateOptions;
import dev.kneecap.engine.calibrate.Calibrated;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "calibrate",
        description = "Fits the simulator to measurements, for use as --backend kind=sim,calibration=FILE.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  kneecap calibrate benchmarks.json",
            "  kneecap calibrate benchmarks.json --backend kind=sim,model=qwen3-8b,gpu=l40s",
            "  kneecap calibrate sweep.csv --backend kind=sim,model=llama-3.1-70b,tp=4 \\",
            "      --data prompt_tokens=1024,output_tokens=256 --output cal.json"
        })
final class CalibrateCommand implements Callable<Integer> {
    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "One sweep, in any form that analyze reads; or a log with a row for each request.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--backend",
            paramLabel = "kind=sim,...",
            description =
                    "What you know of the server that was measured. Without its model and GPU, the calibration holds for that server alone.")
    private String backend = "kind=sim";

    @Mixin
    private WorkloadOptions workload = new WorkloadOptions();

    @Option(
            names = "--profile",
            paramLabel = "kind=...",
            description = "How the load was applied, as in run: kind=constant or kind=poisson for a rate; "
                    + "the fixed load, where the axis is a server setting.")
    private @Nullable String profile;

    @Option(
            names = "--constraint",
            paramLabel = "kind=...",
            description = "What ended each point, as in run. Repeatable.")
    private List<String> constraints = new ArrayList<>();

    @Mixin
    private SourceOptions source = new SourceOptions();

    @Option(
            names = "--fit",
            split = ",",
            paramLabel = "LOAD",
            description = "Fit only these points, and test on the rest.")
    private List<Double> fitLoads = new ArrayList<>();

    @Option(names = "--predict", split = ",", paramLabel = "LOAD", description = "Also predict these loads.")
    private List<Double> predictLoads = new ArrayList<>();

    @Option(
            names = "--no-leave-one-out",
            description = "Skip the refits that measure the error, which take most of the time.")
    private boolean skipsRefits;

    @Option(names = "--json", description = "Print the calibration instead of the summary.")
    private boolean json;

    @Option(
            names = "--output",
            paramLabel = "PATH",
            description =
                    "The calibration (.json), or a chart (.png). Repeatable. Default: one of each, under unused names.")
    private List<String> outputs = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Override
    public Integer call() {
        List<OutputSpec> asked = (outputs.isEmpty() && !json ? List.of("json", "plot") : outputs)
                .stream().map(OutputSpec::parse).toList();

        RunOptions measuredWith = workload.toOptions().set("profile", profile, "kind");
        constraints.forEach(measuredWith::constraint);
        List<Path> inputs = Stream.concat(files.stream(), WorkloadOptions.filesNamed(backend, measuredWith).stream())
                .toList();
        var outputFiles =
                new OutputFiles(asked, inputs, "calibration", Set.of(OutputSpec.Kind.JSON, OutputSpec.Kind.PLOT));
        Calibrated result = Calibrate.execute(
                new CalibrateOptions(source.of(files), backend, measuredWith, fitLoads, predictLoads, !skipsRefits));
        return Results.deliver(
                spec, json ? result.toJson().toPrettyString() + "\n" : result.summary(), outputFiles, result::content);
    }
}
