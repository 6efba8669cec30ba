package dev.kneecap.cli;

import dev.kneecap.analysis.validation.Finders;
import dev.kneecap.analysis.validation.Score;
import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.engine.validate.FinderFile;
import dev.kneecap.engine.validate.Validation;
import dev.kneecap.formats.findings.ScoreJson;
import dev.kneecap.reports.chart.ScoreChart;
import dev.kneecap.reports.console.ScoreTable;
import dev.kneecap.reports.words.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "validate",
        description = "Scores knee finders and searches on curves and simulated servers whose answers are known.",
        mixinStandardHelpOptions = true,
        sortOptions = false)
final class ValidateCommand implements Callable<Integer> {
    @Option(
            names = "--finder",
            paramLabel = "FILE.java",
            description =
                    "Compile and score a KneeFinder of your own, beside the built-in finders and against GuideLLM's.")
    private @Nullable Path finder;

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
            description =
                    "Also break the scores down by noise, outliers, grid, run length and SLO. With --finder, show every table.")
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
        Path source = finder;
        var files = new OutputFiles(
                outputs.stream().map(OutputSpec::parse).toList(),
                source == null ? List.of() : List.of(source),
                "scores",
                Set.of(OutputSpec.Kind.JSON, OutputSpec.Kind.PLOT));
        FinderFile own = source == null
                ? null
                : FinderFile.compile(
                        source, line -> command.commandLine().getErr().println(Words.printable(line)));
        command.commandLine()
                .getErr()
                .println("Scoring on " + trials + " curves of each family, from seed " + seed + "...");
        List<Score> scores = own == null ? validation.run(program.runner()) : own.score(validation);
        ObjectNode document = ScoreJson.document(scores, trials, seed);
        return Results.deliver(
                command,
                json ? document.toPrettyString() + "\n" : tables(scores, own),
                files,
                kind -> kind == OutputSpec.Kind.PLOT
                        ? out -> ScoreChart.writePng(scores, out)
                        : OutputFiles.json(document));
    }

    private String tables(List<Score> scores, @Nullable FinderFile own) {
        String full = ScoreTable.render(scores.stream()
                .filter(score -> byCondition || score.isHeadline())
                .toList());
        if (own == null) {
            return full;
        }
        return ScoreTable.contest(scores, own.name(), Finders.GUIDELLM) + "\n"
                + (byCondition ? full : ScoreTable.brief(scores, own.name()));
    }
}
