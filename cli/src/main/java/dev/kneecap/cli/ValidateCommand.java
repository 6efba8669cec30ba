package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.validation.Score;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.engine.validate.Validation;
import dev.kneecap.formats.findings.ScoreJson;
import dev.kneecap.formats.out.AtomicFile;
import dev.kneecap.reports.chart.ScoreChart;
import dev.kneecap.reports.console.ScoreTable;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "validate",
        description = "Scores knee finders and searches on curves and simulated servers whose answers are known.",
        mixinStandardHelpOptions = true,
        sortOptions = false)
final class ValidateCommand implements Callable<Integer> {
    @Option(
            names = "--trials",
            paramLabel = "N",
            description = "Curves of each family; a tenth as many servers are simulated (default: ${DEFAULT-VALUE}).")
    private int trials = Validation.DEFAULT.trials();

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Draws the curves, the servers and the noise (default: ${DEFAULT-VALUE}).")
    private long seed = Validation.DEFAULT.seed();

    @Option(
            names = "--by-condition",
            description = "Also break the scores down by noise, outliers, grid, run length and SLO.")
    private boolean byCondition;

    @Option(names = "--json", description = "Print one JSON document, with every score, instead of the tables.")
    private boolean json;

    @Option(names = "--output", paramLabel = "FILE", description = "Also write a .json or a .png file. Repeatable.")
    private List<String> outputs = new ArrayList<>();

    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    private Kneecap program;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Override
    public Integer call() {
        var validation = new Validation(trials, seed);
        List<OutputSpec> files = outputs.stream().map(OutputSpec::parse).toList();
        BadInputException.require(
                files.stream()
                        .allMatch(file -> file.path() != null
                                && (file.kind() == OutputSpec.Kind.JSON || file.kind() == OutputSpec.Kind.PLOT)),
                "--output: name a .json or a .png file");
        PrintWriter err = command.commandLine().getErr();
        err.println("Scoring on " + trials + " curves of each family, from seed " + seed + "...");
        List<Score> scores = validation.run(program.runner());
        String document = ScoreJson.document(scores, trials, seed).toPrettyString() + "\n";
        PrintWriter out = command.commandLine().getOut();
        out.print(
                json
                        ? document
                        : ScoreTable.render(scores.stream()
                                .filter(score -> byCondition || score.isHeadline())
                                .toList()));
        out.flush();
        // The chart comes last, as it is the one that may fail.
        for (OutputSpec file :
                files.stream().sorted(Comparator.comparing(OutputSpec::kind)).toList()) {
            AtomicFile.write(
                    Objects.requireNonNull(file.path()),
                    file.kind() == OutputSpec.Kind.PLOT
                            ? stream -> ScoreChart.writePng(scores, stream)
                            : stream -> stream.write(document.getBytes(StandardCharsets.UTF_8)));
            err.println("Wrote " + file.path());
        }
        return 0;
    }
}
