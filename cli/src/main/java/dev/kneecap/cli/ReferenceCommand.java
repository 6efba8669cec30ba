package dev.kneecap.cli;

import dev.kneecap.engine.reference.Figure;
import dev.kneecap.engine.reference.Reference;
import dev.kneecap.formats.out.AtomicFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "reference",
        description = "Regenerates the manual's curves as PNG and CSV, from fixed seeds.",
        mixinStandardHelpOptions = true)
final class ReferenceCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FIGURE",
            description = "Any of mm1, queues, batched, kv_pool, y_axis, offered_load and scorecard (default: all).")
    private List<Reference> figures = new ArrayList<>();

    @Option(names = "--output-dir", paramLabel = "DIR", description = "Where they go (default: ${DEFAULT-VALUE}).")
    private Path folder = Path.of("reference");

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Override
    public Integer call() {
        for (Reference reference : figures.isEmpty() ? List.of(Reference.values()) : figures) {
            Figure figure = reference.make();
            Path stem = folder.resolve(reference.key());
            AtomicFile.write(Path.of(stem + ".csv"), figure.csv());
            AtomicFile.write(Path.of(stem + ".png"), figure.png());
            command.commandLine().getErr().println("Wrote " + stem + ".csv and .png");
        }
        return 0;
    }
}
