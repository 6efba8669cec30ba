package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.engine.jobs.JobRunner;
import dev.kneecap.reports.words.Words;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The program's entry point. */
@Command(
        name = "kneecap",
        description = "Finds the knee and the capacity of an LLM server.",
        mixinStandardHelpOptions = true,
        footer = "%nStart with 'kneecap run'. Each command has its own --help.")
public final class Kneecap {
    /** The run failed, or a gate was missed. */
    static final int FAILED = 1;

    static final int BAD_INPUT = 2;
    static final int INTERRUPTED = 130;

    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            AnalyzeCommand.class,
            BenchmarkCommand.class,
            ServeCommand.class,
            CalibrateCommand.class,
            PlanCommand.class,
            ValidateCommand.class,
            KernelsCommand.class,
            CompareCommand.class,
            ReferenceCommand.class,
            CompletionCommand.class,
            ConfigCommand.class);

    private final JobRunner runner;

    private Kneecap(JobRunner runner) {
        this.runner = runner;
    }

    JobRunner runner() {
        return runner;
    }

    public static void main(String[] args) {
        System.exit(execute(JobRunner.LOCAL, args));
    }

    /** Carries out a command line, with its lists of jobs on this runner, and gives the exit status. */
    public static int execute(JobRunner runner, String... args) {
        System.setProperty("java.awt.headless", "true");
        // Otherwise the JDK drops the password that https_proxy gives for a tunnel.
        System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
        Locale.setDefault(Locale.ROOT);
        try {
            return commandLine(runner, args).execute(args);
        } catch (UnsatisfiedLinkError e) {
            // This is how the JDK reports that it has no file descriptor left to load a part of itself with.
            System.err.println("kneecap: " + e.getMessage());
            return FAILED;
        } catch (OutOfMemoryError e) {
            System.err.println("kneecap: out of memory; make the job smaller, or set KNEECAP_JAVA_OPTS=-Xmx8g");
            return FAILED;
        }
    }

    /** Reading a command's annotations takes time, so only the one that is named is read, if one is. */
    static CommandLine commandLine(String... args) {
        return commandLine(JobRunner.LOCAL, args);
    }

    private static CommandLine commandLine(JobRunner runner, String... args) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getSimpleName().toLowerCase(Locale.ROOT).equals(args[0].concat("command")))
                .toList();
        var program = new CommandLine(new Kneecap(runner));
        program.getCommandSpec()
                .version("kneecap "
                        + Objects.requireNonNullElse(
                                Kneecap.class.getPackage().getImplementationVersion(), "(unpackaged)"));
        (named.isEmpty() ? COMMANDS : named).forEach(program::addSubcommand);
        program.getSubcommands()
                .values()
                .forEach(command -> command.getCommandSpec()
                        .version(program.getCommandSpec().version()));
        return program.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Kneecap::explainUsage)
                .setExecutionExceptionHandler(Kneecap::explain);
    }

    /** Stray arguments are not repeated, as a mistyped option may be followed by its secret value. */
    private static int explainUsage(ParameterException failure, String[] args) {
        CommandLine command = failure.getCommandLine();
        String message = String.valueOf(failure.getMessage()).replaceFirst("(?s)(but found '[^=']*)=.*", "$1'");
        if (failure instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String first = unmatched.getUnmatched().getFirst();
            message = first.startsWith("-") || command.getParent() == null
                    ? "'" + first.replaceFirst("(?s)=.*", "") + "' is not a supported option or command"
                    : "there is an argument too many: a second file, or a value with spaces and no quotes";
            if (first.matches("--target(=.*)?")) {
                message += "; use --backend target=URL, or 'kneecap benchmark'";
            }
            message += unmatched.getSuggestions().isEmpty()
                    ? ""
                    : "; did you mean " + unmatched.getSuggestions().getFirst() + "?";
        }
        command.getErr().println("kneecap: " + Words.printable(message));
        if (command.getParent() == null) {
            command.usage(command.getErr());
        } else {
            command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return BAD_INPUT;
    }

    private static int explain(Exception failure, CommandLine command, ParseResult parsed) {
        boolean badInput = failure instanceof BadInputException || failure instanceof InvalidPathException;
        command.getErr()
                .println("kneecap: "
                        + Words.printable(Objects.requireNonNullElse(failure.getMessage(), failure.toString())));
        return badInput ? BAD_INPUT : FAILED;
    }
}
