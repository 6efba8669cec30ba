package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The program's entry point. */
@Command(
        name = "kneecap",
        description = "Finds the knee and the capacity of an LLM server.",
        mixinStandardHelpOptions = true,
        subcommands = {RunCommand.class, AnalyzeCommand.class, ServeCommand.class, KernelsCommand.class})
public final class Kneecap {
    /** The run failed, or a gate was missed. */
    static final int FAILED = 1;

    static final int BAD_INPUT = 2;
    static final int INTERRUPTED = 130;

    private Kneecap() {}

    public static void main(String[] args) {
        System.setProperty("java.awt.headless", "true");
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Kneecap()).setExecutionExceptionHandler(Kneecap::explain);
    }

    private static int explain(Exception failure, CommandLine command, CommandLine.ParseResult parsed) {
        command.getErr().println("kneecap: " + failure.getMessage());
        return failure instanceof BadInputException ? BAD_INPUT : FAILED;
    }
}
