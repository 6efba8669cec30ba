package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.load.progress.ProgressEndpoint;
import dev.kneecap.reports.words.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Benchmark Runner's grammar. Its option groups translate themselves into the options of {@code run}. */
@Command(
        name = "benchmark",
        description = "Measures a server with Benchmark Runner's options: one profile, --stages or --auto-tune.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 110,
        footerHeading = "%nExamples:%n",
        footer = {
            "  kneecap benchmark --target http://localhost:8000 --profile constant --rate 10 --max-seconds 20 \\",
            "      --data prompt_tokens=128,output_tokens=256",
            "  kneecap benchmark run --backend kind=sim,gpu=a100 --auto-tune --sla-p95-ttft-ms 500"
        })
final class BenchmarkCommand implements Callable<Integer> {
    /** The checks name the options of {@code run}, and their keys; here each key has an option of its own. */
    private static final Pattern PROFILE_KEY = Pattern.compile(
            "^--profile: '?(lower_bound|upper_bound|max_points|min_requests|multiplier|max_concurrency|axis|warmup|cooldown|rate)\\b'?");

    private static final Pattern CONSTRAINT_KEY = Pattern.compile("^--constraint (\\w+): (?:seconds|count|rate)\\b");

    @Parameters(arity = "0..1", paramLabel = "run", description = "Optional, and changes nothing.")
    private String verb = "run";

    @ArgGroup(validate = false, heading = "%nServer and data:%n")
    private BenchmarkInputs inputs = new BenchmarkInputs();

    @ArgGroup(validate = false, heading = "%nLoad:%n")
    private BenchmarkLoad load = new BenchmarkLoad();

    @ArgGroup(validate = false, heading = "%nWhen a point ends:%n")
    private BenchmarkConstraints constraints = new BenchmarkConstraints();

    @ArgGroup(validate = false, heading = "%nOutputs and progress:%n")
    private BenchmarkOutputs outputs = new BenchmarkOutputs();

    @Option(
            names = "--random-seed",
            paramLabel = "N",
            description = "Default: 42. Auto-tune adds 1 for each point; stages do only if this is given.")
    private @Nullable String seed;

    @Mixin
    private JobOptions job = new JobOptions();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Override
    public Integer call() {
        BadInputException.require(
                verb.equals("run"),
                "unknown command 'benchmark " + verb + "'; use 'benchmark run', or 'analyze' for saved results");
        PrintWriter err = command.commandLine().getErr();
        Consumer<String> notices = notice -> err.println("kneecap: " + Words.printable(notice));
        RunOptions options = job.toRunOptions(seed);
        inputs.addTo(options, notices);
        load.addTo(options);
        constraints.addTo(options);
        outputs.addTo(options, load, notices);
        RunSpec spec = check(options);
        Optional<ProgressEndpoint.Address> address = outputs.progressAddress();
        if (address.isEmpty() || job.dryRun) {
            return new RunConsole(command.commandLine(), job, _ -> {}).execute(spec);
        }
        try (var progress = new ProgressEndpoint(address.get(), notices)) {
            int status = new RunConsole(command.commandLine(), job, progress::update).execute(spec);
            if (status == 0) {
                progress.finished();
            }
            return status;
        }
    }

    private static RunSpec check(RunOptions options) {
        try {
            return RunSpec.of(options);
        } catch (BadInputException e) {
            String message = String.valueOf(e.getMessage());
            for (Pattern key : List.of(PROFILE_KEY, CONSTRAINT_KEY)) {
                message = key.matcher(message)
                        .replaceFirst(found -> "--"
                                + found.group(1).replace("duration", "seconds").replace('_', '-'));
            }
            throw new BadInputException(
                    message.replaceFirst("^(--\\S+) is not supported here.*", "$1 does not apply to this mode"), e);
        }
    }
}
