package dev.kneecap.cli;

import dev.kneecap.engine.spec.OutputFiles;
import dev.kneecap.engine.spec.OutputSpec;
import dev.kneecap.formats.out.AtomicFile;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;

/** Hands over what a job found. */
final class Results {
    private Results() {}

    /** Prints the text, writes the files, and gives the exit status. */
    static int deliver(
            CommandSpec command,
            String text,
            OutputFiles files,
            Function<OutputSpec.Kind, AtomicFile.Content> content) {
        PrintWriter out = command.commandLine().getOut();
        out.print(text);
        out.flush();
        PrintWriter err = command.commandLine().getErr();
        List<String> failures = files.write(content, path -> err.println("Wrote " + path));
        failures.forEach(failure -> err.println("kneecap: " + failure));
        return failures.isEmpty() ? 0 : Kneecap.FAILED;
    }
}
