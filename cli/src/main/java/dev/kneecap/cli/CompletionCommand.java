package dev.kneecap.cli;

import dev.kneecap.analysis.BadInputException;
import java.io.PrintWriter;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = "Prints tab completion for bash and zsh. Use it as: source <(kneecap completion)",
        mixinStandardHelpOptions = true)
final class CompletionCommand implements Runnable {
    @Parameters(arity = "0..1", paramLabel = "SHELL", description = "bash or zsh; both take the same script.")
    private String shell = "bash";

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Override
    public void run() {
        BadInputException.require(shell.matches("bash|zsh"), "completion is for bash and zsh only");
        PrintWriter out = command.commandLine().getOut();
        // picocli turns off the shell's own fallback to file names, which --config and --output need.
        out.print(AutoComplete.bash("kneecap", Kneecap.commandLine())
                .replace("compopt +o default", "compopt -o default"));
        out.flush();
    }
}
